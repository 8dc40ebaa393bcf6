import { useEffect, useRef } from "preact/hooks";
import type { Explanation, Lane, Page, Row } from "../engine/view.ts";
import { filter, query } from "../state/story.ts";
import { shortTime } from "../time.ts";
import { Changes } from "./Changes.tsx";
import { KeyStory } from "./KeyStory.tsx";
import { Pager } from "./Pager.tsx";
import { ACTIONS, ROLES } from "./words.ts";

interface Props {
  row: Row;
  lane: Lane;
  page: Page;
  stepName: string;
}

export function Why({ row, lane, page, stepName }: Props) {
  const { columns } = page;
  const isForKey = ({ key }: Explanation) => JSON.stringify(key) === JSON.stringify(lane.key);
  const explanation = page.explanation && isForKey(page.explanation) ? page.explanation : undefined;
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => ref.current?.scrollIntoView({ block: "nearest" }), [explanation !== undefined]);

  const { previous, cells, was } = row;
  const differences = columns.flatMap(({ name, role }, at) =>
    previous && ROLES.has(role) && previous.cells[at] !== cells[at]
      ? { column: name, old: previous.cells[at], new: cells[at] }
      : [],
  );
  const rewritten = columns.flatMap(({ name, role }, at) =>
    was && role !== "row_hash" && was[at] !== cells[at] ? { column: name, old: was[at], new: cells[at] } : [],
  );
  const isOfThisStep = page.knownAfter?.value === undefined;
  const turn = (to: { reasonPage: number } | { storyPage: number }) =>
    filter({ explained: query.value.explained && { ...query.value.explained, ...to } });
  const told = [...differences, ...rewritten].map((change) => JSON.stringify(change));
  const isNews = (change: object) => !told.includes(JSON.stringify(change));
  return (
    <div class="why" ref={ref} role="group" aria-label="Why">
      <section>
        <h3>This version</h3>
        <p>{origin(row, differences.length > 0)}</p>
        <Changes changes={differences} columns={columns} />
      </section>
      {isOfThisStep && (
        <section>
          <h3>{stepName}, on this row</h3>
          <p>{EFFECTS[row.mark ?? "untouched"]}</p>
          <Changes changes={rewritten} columns={columns} />
        </section>
      )}
      {isOfThisStep && explanation && explanation.decisions.total > 0 && (
        <section>
          <h3>{stepName}, on this key</h3>
          {explanation.decisions.items.map(({ action, validFrom, changes }, at) => (
            <div key={at}>
              <p>
                {ACTIONS.get(action) ?? action}
                {validFrom && action !== "updated" && ` (${shortTime(validFrom)})`}.
              </p>
              <Changes changes={changes.filter(isNews)} columns={columns} />
            </div>
          ))}
          <Pager of={explanation.decisions} noun="reasons" onTurn={(reasonPage) => turn({ reasonPage })} />
        </section>
      )}
      {explanation && (
        <KeyStory told={explanation.story} columns={columns} onTurn={(storyPage) => turn({ storyPage })} />
      )}
    </div>
  );
}

const EFFECTS = {
  added: "Added it.",
  spliced: "Spliced it in, before a version that was already stored.",
  ended: "Set its end.",
  reopened: "Opened it again.",
  overwritten: "Overwrote it in place.",
  removed: "Removed it.",
  untouched: "Left it as it was.",
};

function origin({ previous, from, deleted, mark, isSighting }: Row, differs: boolean): string {
  const start = shortTime(from);
  if (mark === "removed") return `It started at ${start}, and is no longer in the table.`;
  if (isSighting) return `It records that the key was seen at ${start}.`;
  if (deleted) return `A tombstone: it records that the key was deleted at ${start}.`;
  if (!previous) return `The key’s first, from ${start}.`;
  const absentSince = previous.deleted ? previous.from : previous.to !== from ? previous.to : null;
  const opening = absentSince
    ? `The key was absent from ${shortTime(absentSince)} and came back at ${start}`
    : `It took over at ${start}`;
  return `${opening}, with ${differs ? "these differences from the one before:" : "the same values as the one before."}`;
}
