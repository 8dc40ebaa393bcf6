/** Writes the steps as a shell script of `scd2` calls, for a Postgres with no extension. */
import { stringify } from "csv-stringify/browser/esm/sync";
import { outline } from "../engine/outline.ts";
import type { Played } from "../engine/replay.ts";
import type { Column } from "../engine/snapshot.ts";
import type { Table } from "../read/tables.ts";
import { checkNames, operationOf } from "./postgres.ts";
import { literal, nameParts, Tables } from "./tables.ts";

const TARGET = "playground_dimension";

export function toCommands(spec: string, steps: Played[], columns: Column[]): string {
  checkNames(steps, columns);
  const made = new Tables();
  const psql = (statements: string[], played: Played) =>
    withInput(
      "psql --no-psqlrc --quiet --single-transaction --set ON_ERROR_STOP=1 --file -",
      [`SET LOCAL TIME ZONE ${literal(outline(played.spec).timeZone)};`, ...statements].join("\n"),
    );
  const blocks = steps.map((played, at) => {
    const { tables } = played;
    const operation = operationOf(played, steps[at - 1], spec);
    if (!operation) return [psql(made.fill(TARGET, tables[0]), played)];

    const lines: string[] = [];
    const words = ["scd2", operation.name, TARGET];
    if (tables.some(({ name }) => name !== undefined)) {
      const fills = tables.flatMap((table) => made.fill(nameParts(table.name ?? "").join("."), table));
      lines.push(psql(fills, played));
    } else if (tables.length > 0) {
      const file = `step-${at + 1}.csv`;
      lines.push(withInput(`cat >${file}`, csv(tables[0])));
      words.push(
        "--file",
        file,
        // Every row is data, however much it looks like totals, or a cell like more rows.
        flag("skip-last", "0"),
        flag("quote", '"'),
        ...tables[0].columns.map(({ name, type }) => flag("type", `${name}=${type}`)),
      );
    }
    for (const [name, text] of operation.args) {
      if (name === "spec") lines.unshift(withInput("cat >spec.yaml", text));
      words.push(flag(name, name === "spec" ? "spec.yaml" : text));
    }
    return [...lines, words.join(" ")];
  });
  // The brackets keep the change of folder, and an exit on failure, from the shell that this is pasted into.
  return [
    `# Builds the table ${TARGET} in the database that PGHOST, PGDATABASE and PGUSER name.\n(\nset -e\ncd "$(mktemp -d)"`,
    ...blocks.map((lines) => lines.join("\n")),
    ")\n",
  ].join("\n\n");
}

/** An empty cell is NULL, and `""` is empty text. */
const csv = ({ columns, rows }: Table) =>
  stringify([columns.map(({ name }) => name), ...rows], { quoted_match: /^$|^\s|\s$|[;|\t\r\n]/ });

function flag(name: string, text: string): string {
  const word = /^[\w.:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
  return `--${name.replaceAll("_", "-")}=${word}`;
}

/** The shell expands nothing in a here-document whose end mark is quoted. */
function withInput(command: string, text: string): string {
  const lines = new Set(text.split(/[\r\n]/));
  let end = "END";
  while (lines.has(end)) end += "_";
  return `${command} <<'${end}'\n${text.endsWith("\n") ? text : `${text}\n`}${end}`;
}
