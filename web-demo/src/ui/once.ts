/** Ignores the second click of a double click, which would fall on whatever took the first one's place. */
export const once = (act: () => void) => (event: MouseEvent) => {
  if (event.detail <= 1) act();
};
