import type { ComponentChildren } from "preact";
import type { Problem } from "../problem.ts";

interface Props {
  tone: "error" | "question" | "warning" | "note";
  title?: string;
  problem?: Problem;
  children?: ComponentChildren;
}

/** Its message would only repeat the first of them. */
const listsRows = ({ rows, detail }: Problem) => rows !== undefined && detail?.includes("\n");

export function Callout({ tone, title, problem, children }: Props) {
  return (
    <div class={`callout ${tone}`} role={tone === "error" || tone === "question" ? "alert" : undefined}>
      {title && (
        <p class="callout-title">
          {title}
          {problem?.code && <code>{problem.code}</code>}
        </p>
      )}
      {problem && !listsRows(problem) && <p>{problem.message}</p>}
      {problem?.detail && <p class="detail">{problem.detail}</p>}
      {problem?.hint && (
        <p>
          <b>Hint:</b> {problem.hint}
        </p>
      )}
      {children}
    </div>
  );
}
