import { goToLine } from "../editor/Editor.tsx";
import type { Problem } from "../problem.ts";

const LISTED_LINES = 10;

/** Links to lines of one of the shown step's sheets. */
export function Lines({ sheet, lines }: NonNullable<Problem["rows"]>) {
  if (lines.length === 0) return null;
  return (
    <p class="lines">
      Go to
      {lines.slice(0, LISTED_LINES).map((line) => (
        <LineLink key={line} sheet={sheet} line={line} />
      ))}
      {lines.length > LISTED_LINES && `and ${(lines.length - LISTED_LINES).toLocaleString("en")} more`}
    </p>
  );
}

export function LineLink({ sheet, line }: { sheet: number; line: number }) {
  return (
    <button class="link" onClick={() => goToLine(document.querySelector(`[data-sheet="${sheet}"]`), line)}>
      Line {line}
    </button>
  );
}
