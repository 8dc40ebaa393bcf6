import type { Query } from "../engine/query.ts";
import type { Page } from "../engine/view.ts";
import { filter, query } from "../state/story.ts";
import { positionText } from "../time.ts";
import { Callout } from "./Callout.tsx";
import { Changes } from "./Changes.tsx";
import { Field } from "./Field.tsx";
import { Pager } from "./Pager.tsx";
import { clip } from "./Value.tsx";
import { plural } from "./words.ts";

type Between = NonNullable<Query["between"]>;

export function Comparison({ page: { axis, columns, differences } }: { page: Page }) {
  const between = query.value.between ?? { from: "", to: "", page: 0 };
  const change = (fields: Partial<Between>) => filter({ between: { ...between, page: 0, ...fields } });
  const found = differences?.value;
  const example =
    axis && positionText(axis.start + Math.round((axis.end - axis.start) / axis.step / 4) * axis.step, axis);
  return (
    <section class="card" aria-label="Comparison">
      <div class="card-head">
        <h2>Compare two times</h2>
        {found && <span class="muted">{plural(found.total, "key")} with a difference</span>}
        <span class="spacer" />
        <Field
          label="from"
          value={between.from}
          placeholder={`such as ${example}`}
          onInput={(from) => change({ from })}
        />
        <Field
          label="to"
          value={between.to}
          placeholder="the open versions"
          onInput={(to) => change({ to })}
        />
      </div>
      {differences?.problem && (
        <div class="card-text">
          <Callout tone="warning" problem={differences.problem} />
        </div>
      )}
      {found && found.total > 0 && (
        <ul class="differences">
          {found.items.map(({ key, action, changes }) => (
            <li key={key.join("\0")}>
              <b>{clip(key.map((cell) => cell ?? "NULL").join(", "))}</b>{" "}
              <span class={`action ${action}`}>{action}</span> <Changes changes={changes} columns={columns} />
            </li>
          ))}
        </ul>
      )}
      {found && found.pages > 1 && (
        <div class="card-foot">
          <Pager of={found} noun="differences" onTurn={(page) => change({ page })} />
        </div>
      )}
    </section>
  );
}
