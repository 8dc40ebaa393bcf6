/** Writes the steps as a module that uses the npm package. */
import { isJsonColumn, loadOptions, mendOptions } from "../engine/calls.ts";
import type { Cell, Column } from "../engine/view.ts";
import { isBoolean, isInteger } from "../sql-types.ts";
import type { Values } from "../story/story.ts";
import type { Script, Scripted, Table } from "./script.ts";

export function toJavaScript({ spec, steps }: Script): string {
  const tables = steps.map((played) => played.tables());
  const first = (kind: string) => tables[steps.findIndex(({ step }) => step.kind === kind)];
  const existing = first("existing");
  const options = existing
    ? `, {\n  tableColumns: ${typesOf(existing)},\n  rows: ${rows(existing[0], "  ")},\n}`
    : "";
  const columns = typesOf(first("load") ?? []);
  return [
    'import { Dimension } from "scd2";',
    `const spec = ${template(spec)};\nconst columns = ${columns};\nconst dimension = new Dimension(spec${options});`,
    ...steps.flatMap((played, at) => statement(played, tables[at], columns)),
    "console.table(dimension.rows());\n",
  ].join("\n\n");
}

function statement({ step, before }: Scripted, tables: Table[], usualColumns: string): string | [] {
  const record = (values: Values) => recordOf(values, before?.columns ?? []);
  switch (step.kind) {
    case "existing":
      return [];
    case "load": {
      const columns = typesOf(tables);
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
      return `dimension.erase(${record(step.key)});`;
    case "prune":
      return `dimension.prune(${JSON.stringify(step.before.trim())}, { versions: ${step.versions} });`;
    default: {
      const values = step.kind === "correct" ? [record(step.values)] : [];
      return `dimension.${step.kind}(${[record(step.key), ...values, texts(mendOptions(step))].join(", ")});`;
    }
  }
}

const typesOf = (tables: Table[]) =>
  texts(Object.fromEntries(tables.flatMap(({ columns }) => columns.map(({ name, type }) => [name, type]))));

function recordOf(values: Values, columns: Column[]): string {
  const code = (name: string, text: string) =>
    text && isJsonColumn(name, columns)
      ? `JSON.parse(${JSON.stringify(text)})`
      : JSON.stringify(text || null);
  return object(values.map(([name, text]) => [name, code(name, text)]));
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
