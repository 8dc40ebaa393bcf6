import { isFiltered } from "../engine/query.ts";
import type { ExportKind } from "../engine/session.ts";
import { ask } from "../state/engine.ts";
import { notify, notifyError } from "../state/notice.ts";
import { withProgress } from "../state/results.ts";
import { query, shown } from "../state/story.ts";
import { copy } from "./clipboard.tsx";
import { download } from "./download.ts";
import { Icon } from "./Icon.tsx";

const SCRIPTS = [
  ["sql", "Copy as SQL", "SQL copied. It builds this table in a Postgres that has the extension."],
  [
    "command",
    "Copy as command",
    "Commands copied. Paste them into a shell to build this table in any Postgres.",
  ],
  ["javascript", "Copy as JavaScript", "JavaScript copied. It builds this table with the scd2 package."],
] as const;

const exported = (kind: ExportKind) =>
  withProgress(
    "Exporting",
    ask((engine) => engine.export(kind, shown.value)),
  );

export function Exports() {
  return (
    <>
      {SCRIPTS.map(([kind, label, message]) => (
        <button
          key={kind}
          class="small"
          onClick={() => exported(kind).then(({ text }) => copy(text, message), notifyError)}
        >
          <Icon name="copy" />
          {label}
        </button>
      ))}
      <button class="small" onClick={() => downloadCsv().catch(notifyError)}>
        <Icon name="download" />
        {isFiltered(query.value) ? "Download all rows as CSV" : "Download CSV"}
      </button>
    </>
  );
}

async function downloadCsv(): Promise<void> {
  const { text, note } = await exported("csv");
  download("dimension.csv", "text/csv", text);
  if (note) notify({ message: note, stays: true });
}
