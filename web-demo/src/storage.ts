/** Web storage throws where cookies are blocked. What it would hold then lasts for the visit. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    return undefined;
  }
}
