/** Writes the steps as a shell script of `scd2` calls, for a Postgres with no extension. */
import { outline } from "../engine/outline.ts";
import { base64Of, bytesOf } from "../story/bytes.ts";
import { flagWord, stated } from "../story/flags.ts";
import type { Sheet } from "../story/story.ts";
import { checkNames, NOTE, operationOf } from "./postgres.ts";
import type { Script } from "./script.ts";
import { dropSequence, literal, nameParts, Tables } from "./tables.ts";

const TARGET = "playground_dimension";

/** A table with no loads makes `scd2 drop` stop the script, unless that is about to replace it by psql. */
const dropEarlierRun = ({ steps }: Script) => `note='${NOTE}'
if scd2 loads ${TARGET} --json >loads 2>/dev/null${steps[0]?.step.kind === "existing" ? " && [ -s loads ]" : ""}; then
  if grep -qv "\\"note\\":\\"$note\\"" loads; then
    echo "${TARGET} has loads that are not the playground's. Rename it, or drop it with scd2 drop." >&2
    exit 1
  fi
  scd2 drop ${TARGET} --yes >/dev/null
fi`;

export function toCommands(script: Script): string {
  checkNames(script);
  const made = new Tables();
  const blocks = script.steps.map((played) => {
    const operation = operationOf(played, script.spec);
    if (!operation) return [psql(made.fill(TARGET, played.tables()[0]), played)];

    const lines: string[] = [];
    const words = ["scd2", operation.name, TARGET];
    const sheets = played.readings.map(({ sheet }) => sheet);
    if (sheets.some(({ name }) => name !== undefined)) {
      const fills = played
        .tables()
        .flatMap((table) => made.fill(nameParts(table.name ?? "").join("."), table));
      lines.push(psql(fills, played));
    } else if (sheets.length > 0) {
      lines.push(writing(sheets[0]));
      words.push(
        flagWord("file", fileNameOf(sheets[0])),
        ...stated(sheets[0].flags).map(([name, value]) => flagWord(name, value)),
        ...played.outcome.sources[0].types.map(([name, type]) => flagWord("type", `${name}=${type}`)),
      );
    }
    for (const [name, text] of operation.args) {
      if (name === "spec") lines.unshift(withInput("cat >spec.yaml", text));
      words.push(flagWord(name, name === "spec" ? "spec.yaml" : text));
    }
    return [...lines, [...words, '--note="$note"'].join(" ")];
  });
  // The brackets keep the change of folder, and an exit on failure, from the shell that this is pasted into.
  return [
    `# Builds the table ${TARGET} in the database that PGHOST, PGDATABASE and PGUSER name,
# in place of any that the playground built before.\n(\nset -e\ncd "$(mktemp -d)"`,
    dropEarlierRun(script),
    ...dropSequence(script.spec, TARGET).map((statement) => psql([statement], script)),
    ...blocks.map((lines) => lines.join("\n")),
    ")\n",
  ].join("\n\n");
}

const psql = (statements: string[], { spec }: { spec: string }) =>
  withInput(
    "psql --no-psqlrc --quiet --single-transaction --set ON_ERROR_STOP=1 --file -",
    [`SET LOCAL TIME ZONE ${literal(outline(spec).timeZone)};`, ...statements].join("\n"),
  );

/** Only a name's extension has a say in how the file is read. */
const fileNameOf = ({ fileName = "" }: Sheet) => `rows${/\.[a-z]+(\.gz)?$/i.exec(fileName)?.[0] ?? ""}`;

/** A terminal would act on a control character that is pasted into it, or complete a word at a tab. */
function writing(sheet: Sheet): string {
  const hasControls = /[^\P{Cc}\n]/u.test(sheet.text);
  const base64 = sheet.base64 ?? (hasControls ? base64Of(bytesOf(sheet)) : undefined);
  if (base64 === undefined) return withInput(`cat >${fileNameOf(sheet)}`, sheet.text);
  return withInput(`base64 -d >${fileNameOf(sheet)}`, base64.replace(/.{76}/g, "$&\n"));
}

/** The shell expands nothing in a here-document whose end mark is quoted. */
function withInput(command: string, text: string): string {
  const lines = new Set(text.split(/[\r\n]/));
  let end = "END";
  while (lines.has(end)) end += "_";
  return `${command} <<'${end}'\n${text.endsWith("\n") ? text : `${text}\n`}${end}`;
}
