/** SQL that puts the page's rows into tables. It drops nothing that it did not make. */
import { outline } from "../engine/outline.ts";
import type { Cell } from "../engine/view.ts";
import { isBoolean, isNumber } from "../sql-types.ts";
import { NOTE } from "./postgres.ts";
import type { Table } from "./script.ts";

export class Tables {
  /** The column definitions of each table made so far. */
  readonly #definitions = new Map<string, string>();

  fill(name: string, { columns, rows }: Table): string[] {
    const definition = columns.map((column) => `${identifier(column.name)} ${column.type}`).join(", ");
    const known = this.#definitions.get(name);
    this.#definitions.set(name, definition);
    const statements = known === definition ? [`TRUNCATE ${name};`] : create(name, definition);
    if (rows.length > 0) {
      const values = rows.map(
        (row) => `  (${row.map((cell, at) => value(cell, columns[at].type)).join(", ")})`,
      );
      statements.push(`INSERT INTO ${name} VALUES\n${values.join(",\n")};`);
    }
    return statements;
  }
}

/** The parts of a source's name as the spec writes it, each quoted. */
export function nameParts(name: string): string[] {
  return (name.match(/"(?:[^"]|"")+"|[^."]+/g) ?? []).map((part) =>
    identifier(part.startsWith('"') ? part.slice(1, -1).replaceAll('""', '"') : part.toLowerCase()),
  );
}

function create(name: string, definition: string): string[] {
  const schema = /^"(?:[^"]|"")+"(?=\.)/.exec(name)?.[0];
  const isOwn = `obj_description(to_regclass(${literal(name)}), 'pg_class') = ${literal(NOTE)}`;
  return [
    ...(schema ? [`CREATE SCHEMA IF NOT EXISTS ${schema};`] : []),
    block(`BEGIN IF ${isOwn} THEN DROP TABLE ${name}; END IF; END`),
    `CREATE TABLE ${name} (${definition});`,
    `COMMENT ON TABLE ${name} IS ${literal(NOTE)};`,
  ];
}

/** A sequence that the spec names outlasts its table. One that is named after the table is the script's own. */
export function dropSequence(spec: string, target: string): string[] {
  const { sequence = "" } = outline(spec);
  const [table, ...schema] = target.split(".").toReversed();
  if (!/^\w*\{table\}\w*$/.test(sequence)) return [];
  return [`DROP SEQUENCE IF EXISTS ${[...schema, sequence.replace("{table}", table)].join(".")};`];
}

/** A block of PL/pgSQL, as a statement of SQL. */
export function block(statements: string): string {
  let tag = "";
  while (statements.includes(`$${tag}$`)) tag += "_";
  return `DO $${tag}$ ${statements} $${tag}$;`;
}

function value(cell: Cell, type: string): string {
  if (cell === null) return "NULL";
  const isBare = isNumber(type)
    ? /^-?\d+(\.\d+)?$/.test(cell)
    : isBoolean(type) && /^(true|false)$/.test(cell);
  return isBare ? cell : literal(cell);
}

export const identifier = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** With a backslash, the E form means the same whatever `standard_conforming_strings` is. */
export function literal(text: string): string {
  const escaped = text.replaceAll("'", "''").replaceAll("\\", "\\\\").replaceAll("\r", "\\r");
  return `${escaped.includes("\\") ? "E" : ""}'${escaped}'`;
}
