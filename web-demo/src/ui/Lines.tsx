import { goToLine } from "../editor/Editor.tsx";
import type { Problem } from "../problem.ts";

const LISTED_LINES = 10;

/** Links to lines of one of the shown step's sheets. */
export function Lines({ sheet, lines }: NonNullable<Problem["rows"]>) {
  return (
    <p class="lines">
      {lines.slice(0, LISTED_LINES).map((line) => (
        <button
          key={line}
          class="link"
          onClick={() => goToLine(document.querySelector(`[data-sheet="${sheet}"]`), line)}
        >
          Line {line}
        </button>
      ))}
      {lines.length > LISTED_LINES && `and ${(lines.length - LISTED_LINES).toLocaleString("en")} more`}
    </p>
  );
}
