import type { ComponentChildren } from "preact";
import type { Outcome } from "../engine/perform.ts";
import { isQuestion } from "../story/answers.ts";
import { Callout } from "./Callout.tsx";
import { LineLink, Lines } from "./Lines.tsx";
import { COUNTS, plural, RARE_COUNTS } from "./words.ts";

const LISTED_REJECTS = 5;

interface Props {
  name: string;
  outcome: Outcome;
}

export function Summary({ name, outcome }: Props) {
  const { counts, problem, warnings, fixes, violations } = outcome;
  // Below its first line, a warning lists the rejected rows, which have links here.
  const headlines = warnings.map((warning) => warning.split("\n")[0]);
  if (isQuestion(problem)) {
    return (
      <Callout tone="note" title={`${name} awaits an answer`}>
        <p>Its rows can be read in more than one way. The question is under them.</p>
      </Callout>
    );
  }
  return (
    <>
      {problem && (
        <Callout tone="error" title={`${name} was refused, and changed nothing`} problem={problem}>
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
      <List
        tone="warning"
        title={counts ? "Done, with a warning" : `${name} changed nothing`}
        items={headlines}
      >
        <Rejects outcome={outcome} />
      </List>
      <List tone="note" title="Repaired" items={fixes} />
      <List tone="warning" title="The integrity check fails" items={violations ?? []} />
    </>
  );
}

function Rejects({ outcome: { rejects, sources } }: { outcome: Outcome }) {
  return (
    <>
      {rejects.slice(0, LISTED_REJECTS).map(({ line, message }, at) => (
        <p key={at}>
          {sources.length === 1 ? <LineLink sheet={0} line={line} /> : `Line ${line}`}: {message}
        </p>
      ))}
      {rejects.length > LISTED_REJECTS && <p>And {plural(rejects.length - LISTED_REJECTS, "more row")}.</p>}
    </>
  );
}

interface ListProps {
  tone: "warning" | "note";
  title: string;
  items: string[];
  children?: ComponentChildren;
}

function List({ tone, title, items, children }: ListProps) {
  if (items.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      {items.map((item, at) => (
        <p key={at}>{item}</p>
      ))}
      {children}
    </Callout>
  );
}
