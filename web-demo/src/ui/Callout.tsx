import type { ComponentChildren } from "preact";
import type { Problem } from "../problem.ts";
import { onThePage } from "./hints.ts";

interface Props {
  tone: "error" | "warning" | "note";
  title?: string;
  problem?: Problem;
  children?: ComponentChildren;
}

export function Callout({ tone, title, problem, children }: Props) {
  return (
    <div class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      {title && (
        <p class="callout-title">
          {title}
          {problem?.code && <code>{problem.code}</code>}
        </p>
      )}
      {problem && <p>{problem.message}</p>}
      {problem?.detail && <p>{problem.detail}</p>}
      {problem?.hint && (
        <p>
          <b>Hint:</b> {onThePage(problem.hint)}
        </p>
      )}
      {children}
    </div>
  );
}
