/** When the control that has the focus goes or is disabled, the focus stays nearby, and not at the page's start. */
export function keepFocus(root: HTMLElement): void {
  let last: { control: HTMLElement; parts: HTMLElement[] } | undefined;

  root.addEventListener("focusin", ({ target }) => {
    const parts = [];
    for (let part = (target as HTMLElement).parentElement; part; part = part.parentElement) {
      if (part.matches("section, dialog, header, main, .workspace, .steps, .intro")) parts.push(part);
    }
    last = { control: target as HTMLElement, parts };
  });

  new MutationObserver(() => {
    if (!last || (last.control.isConnected && !last.control.matches(":disabled"))) return;
    const { control, parts } = last;
    last = undefined;
    if (document.activeElement !== document.body && document.activeElement !== control) return;
    const part = parts.find(({ isConnected }) => isConnected) ?? root.querySelector("main")!;
    const name = control.getAttribute("aria-label");
    const successor =
      name && part.querySelector<HTMLElement>(`[aria-label="${CSS.escape(name)}"]:not(:disabled)`);
    part.tabIndex = -1;
    (successor || part).focus({ preventScroll: true });
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
