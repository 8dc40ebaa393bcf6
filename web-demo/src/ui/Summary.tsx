import type { Outcome } from "../engine/perform.ts";
import { Callout } from "./Callout.tsx";
import { Lines } from "./Lines.tsx";
import { COUNTS, RARE_COUNTS } from "./words.ts";

interface Props {
  name: string;
  outcome: Outcome;
}

export function Summary({ name, outcome: { counts, problem, warnings, fixes, violations } }: Props) {
  return (
    <>
      {problem && (
        <Callout
          tone="error"
          title={`${name} ${problem.code ? "was refused" : "could not be read"}, and changed nothing`}
          problem={problem}
        >
          {problem.rows && <Lines {...problem.rows} />}
        </Callout>
      )}
      {counts && (
        <ul class="card counts" aria-label={`What ${name} did`}>
          {[...COUNTS, ...[...RARE_COUNTS].filter(([count]) => counts[count])].map(([count, meaning]) => (
            <li key={count} class={counts[count] ? `count-${count}` : "zero"}>
              <b>{(counts[count] ?? 0).toLocaleString("en")}</b> <span>{count}</span> <small>{meaning}</small>
            </li>
          ))}
        </ul>
      )}
      <List tone="warning" title="Loaded, with a warning" items={warnings} />
      <List tone="note" title="Repaired" items={fixes ?? []} />
      <List tone="warning" title="The integrity check fails" items={violations ?? []} />
    </>
  );
}

function List({ tone, title, items }: { tone: "warning" | "note"; title: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      {items.map((item, at) => (
        <p key={at}>{item}</p>
      ))}
    </Callout>
  );
}
