import type { ComponentChildren } from "preact";
import type { Page } from "../engine/view.ts";
import { busy, current, progress, results, stopped, type Results } from "../state/results.ts";
import { filter, query, shown } from "../state/story.ts";
import { lacks, sheetsOf, stepName } from "../story/story.ts";
import { Activity } from "./Activity.tsx";
import { Callout } from "./Callout.tsx";
import { Comparison } from "./Comparison.tsx";
import { Exports } from "./Exports.tsx";
import { Pager } from "./Pager.tsx";
import { Summary } from "./Summary.tsx";
import { Table } from "./Table.tsx";
import { Timeline } from "./Timeline.tsx";
import { plural } from "./words.ts";

export function Result() {
  const last = results.value;
  const isOutdated = Boolean(progress.value || stopped.value) && current.value?.shown !== shown.value;
  return (
    <section class="stack result" aria-label="Result" aria-busy={busy.value}>
      <Activity />
      {last ? (
        <Outcome results={last} isOutdated={isOutdated} />
      ) : (
        !stopped.value && <Empty title="Starting the engine…" />
      )}
    </section>
  );
}

function Outcome({ results, isOutdated }: { results: Results; isOutdated: boolean }) {
  const { story, shown, report, page } = results;
  const name = stepName(story.steps, shown);
  const isLive = !isOutdated && report.outcomes !== undefined;
  const hasTable = page && page.columns.length > 0;
  return (
    <>
      {!isOutdated && <Verdict results={results} />}
      {hasTable ? (
        <div class={isLive ? "stack" : "stack stale"} inert={!isLive}>
          <Timeline page={page} step={story.steps[shown]} />
          <TableCard page={page} name={name} results={results} />
          {!page.holdsSightings && <Comparison page={page} />}
        </div>
      ) : (
        <Empty title="No table yet">
          The first load that succeeds creates it, and its history is drawn here.
        </Empty>
      )}
    </>
  );
}

function Verdict({ results: { story, shown, report, page } }: { results: Results }) {
  const [name, step] = [stepName(story.steps, shown), story.steps[shown]];
  const outcome = report.outcomes?.[shown];
  if (!outcome) {
    return (
      <Callout tone="warning" title="Waiting for the spec">
        <p>
          Fix what is marked there and the loads run again.
          {page && page.columns.length > 0 && " Below is the last table that could be built."}
        </p>
      </Callout>
    );
  }
  if (!lacks(step)) return <Summary name={name} outcome={outcome} />;
  return (
    <Callout tone="note" title={`${name} needs ${lacks(step)}`}>
      {sheetsOf(step).length > 0 && (
        <p>Type them under their column names, paste cells from a spreadsheet, or drop in a file.</p>
      )}
    </Callout>
  );
}

function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <div class="empty-bars" aria-hidden="true">
        <i />
        <i />
        <i />
      </div>
      <b>{title}</b>
      <p>{children}</p>
    </div>
  );
}

function TableCard({ page, name, results }: { page: Page; name: string; results: Results }) {
  const known = page.knownAfter?.value;
  const { search, changedOnly } = query.value;
  return (
    <section class="card" aria-label="Table">
      <div class="card-head">
        <h2>Table</h2>
        <span class="muted">
          {page.asOf?.value !== undefined
            ? `${plural(page.asOf.value, "row")} as of ${results.query.asOf}`
            : `${plural(page.totalRows, "row")} for ${plural(page.totalKeys, "key")}`}
          {known !== undefined && `, as known after ${stepName(results.story.steps, known)}`}
        </span>
        <span class="spacer" />
        <label class="check">
          <input
            type="checkbox"
            checked={changedOnly}
            onChange={(event) => filter({ changedOnly: event.currentTarget.checked, page: 0 })}
          />
          Changed keys only
        </label>
        <input
          type="search"
          aria-label="Find a key or value"
          placeholder="Find a key or value"
          value={search}
          onInput={(event) => filter({ search: event.currentTarget.value, page: 0 })}
        />
      </div>
      <Table page={page} stepName={name} />
      <div class="card-foot toolbar">
        <Exports />
        <span class="spacer" />
        {page.lanes.pages > 1 ? (
          <Pager of={page.lanes} onTurn={(page) => filter({ page })} />
        ) : (
          <span class="muted wide-only">Select a row to see why it is there.</span>
        )}
      </div>
    </section>
  );
}
