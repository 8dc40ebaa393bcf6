/** Writes the steps as one Postgres script. It drops nothing of the user's, and runs whole or not at all. */
import { outline } from "../engine/outline.ts";
import type { Played } from "../engine/replay.ts";
import type { Column } from "../engine/snapshot.ts";
import type { Table } from "../read/tables.ts";
import { isText } from "../sql-types.ts";
import { checkNames, operationOf } from "./postgres.ts";
import { identifier, literal, nameParts, Tables } from "./tables.ts";

const SCHEMA = "scd2_playground";
const TARGET = `${SCHEMA}.dimension`;
const SOURCE = `${SCHEMA}.source`;

export function toSql(spec: string, steps: Played[], columns: Column[]): string {
  checkNames(steps, columns);
  const made = new Tables();
  const statements = steps.map((played, at) => {
    const operation = operationOf(played, steps[at - 1], spec);
    if (!operation) return made.fill(TARGET, played.tables[0]);
    const source = played.tables.some(({ name }) => name === undefined) ? [["source", SOURCE]] : [];
    const args = [...source, ...operation.args].map(([name, text]) => `${name} => ${literal(text)}`);
    return [
      ...(zoneOf(played.spec) === zoneOf(steps[at - 1]?.spec ?? spec) ? [] : [zoneOf(played.spec)]),
      ...played.tables.flatMap((table) => made.fill(sourceName(table), table)),
      `SELECT * FROM scd2_${operation.name}(${[literal(TARGET), ...args].join(", ")});`,
    ];
  });
  const orderBy = rowOrder(steps.at(-1)?.spec ?? spec, columns).map(
    ({ name, type }) => identifier(name) + (isText(type) ? ' COLLATE "C"' : ""),
  );
  return [
    `-- Builds ${TARGET}. To run it again, first: DROP SCHEMA ${SCHEMA} CASCADE;
BEGIN;
${zoneOf(spec)}
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA ${SCHEMA};`,
    ...statements.map((lines) => lines.join("\n")),
    `COMMIT;\n\nSELECT * FROM ${TARGET} ORDER BY ${orderBy.join(", ")};\n`,
  ].join("\n\n");
}

const zoneOf = (spec: string) => `SET LOCAL TIME ZONE ${literal(outline(spec).timeZone)};`;

/** As the page lists rows: by key, then by start. Sightings at one instant go by their source. */
function rowOrder(spec: string, columns: Column[]): Column[] {
  const { key, time, input } = outline(spec);
  const named = (name?: string) =>
    columns.filter((column) => column.name.toLowerCase() === name?.toLowerCase());
  const starts = columns.filter(({ role }) => role === "valid_from");
  const ties = input === "sightings" ? columns.filter(({ type }) => isText(type)) : [];
  return [...new Set([...key.flatMap(named), ...(starts.length > 0 ? starts : named(time)), ...ties])];
}

/** A source that the spec names must go by that name: a temporary table, unless the name has a schema. */
function sourceName({ name }: Table): string {
  if (name === undefined) return SOURCE;
  const parts = nameParts(name);
  return (parts.length > 1 ? parts : ["pg_temp", ...parts]).join(".");
}
