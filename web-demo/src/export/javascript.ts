/** Writes the steps as a module that uses the npm package. */
import { loadOptions, spanOf, typesOf, valuesOf, type Call } from "../engine/calls.ts";
import type { Cell } from "../read/grid.ts";
import type { Table } from "../read/tables.ts";
import { isBoolean, isInteger } from "../sql-types.ts";

export function toJavaScript(spec: string, calls: Call[]): string {
  const existing = calls.find(({ step }) => step.kind === "existing")?.tables;
  const options = existing
    ? `, {\n  tableColumns: ${texts(typesOf(existing))},\n  rows: ${rows(existing[0], "  ")},\n}`
    : "";
  const columns = texts(typesOf(calls.find(({ step }) => step.kind === "load")?.tables ?? []));
  return [
    'import { Dimension } from "scd2";',
    `const spec = ${template(spec)};\nconst columns = ${columns};\nconst dimension = new Dimension(spec${options});`,
    ...calls.flatMap((call) => statement(call, columns)),
    "console.table(dimension.rows());\n",
  ].join("\n\n");
}

function statement({ step, tables }: Call, usualColumns: string): string | [] {
  switch (step.kind) {
    case "existing":
      return [];
    case "load": {
      const columns = texts(typesOf(tables));
      const options = Object.entries(loadOptions(step)).map(
        ([name, text]) => `${name}: ${JSON.stringify(text)}`,
      );
      options.push(columns === usualColumns ? "columns" : `columns: ${columns}`);
      return `dimension.apply(${sources(tables)}, { ${options.join(", ")} });`;
    }
    case "undo":
      return `dimension.undo(${step.loadId ?? ""});`;
    case "repair":
      return "dimension.repair({ dryRun: false });";
    case "erase":
      return `dimension.erase(${texts(Object.fromEntries(step.key))});`;
    case "correct":
      return `dimension.correct(${[valuesOf(step.key), valuesOf(step.values), spanOf(step)].map(texts).join(", ")});`;
    case "prune":
      return `dimension.prune(${JSON.stringify(step.before.trim())}, { versions: ${step.versions} });`;
  }
}

function sources(tables: Table[]): string {
  if (tables[0].name === undefined) return rows(tables[0], "");
  return `{\n${tables.map((table) => `  ${property(table.name ?? "")}: ${rows(table, "  ")},\n`).join("")}}`;
}

function rows({ columns, rows }: Table, indent: string): string {
  const lines = rows.map((row) => object(columns.map(({ name, type }, at) => [name, value(row[at], type)])));
  return lines.length > 0 ? `[\n${lines.map((line) => `${indent}  ${line},\n`).join("")}${indent}]` : "[]";
}

/** Only what a JavaScript literal holds exactly goes unquoted. */
function value(cell: Cell, type: string): string {
  const bare = isInteger(type) ? /^(0|-?[1-9]\d{0,14})$/ : isBoolean(type) ? /^(true|false)$/ : undefined;
  return cell !== null && bare?.test(cell) ? cell : JSON.stringify(cell);
}

const object = (entries: string[][]) =>
  `{ ${entries.map(([name, code]) => `${property(name)}: ${code}`).join(", ")} }`;

const texts = (record: Record<string, Cell | undefined>) =>
  object(
    Object.entries(record).flatMap(([name, text]) =>
      text === undefined ? [] : [[name, JSON.stringify(text)]],
    ),
  );

function property(name: string): string {
  // Written plainly, this one would set the object's prototype.
  if (name === "__proto__") return '["__proto__"]';
  return /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
}

const template = (text: string) => `\`${text.replace(/[\\`]|\$\{/g, "\\$&")}\``;
