/** Writes the steps as one Postgres script. It drops nothing of the user's, and runs whole or not at all. */
import { outline } from "../engine/outline.ts";
import type { Column } from "../engine/view.ts";
import { isText } from "../sql-types.ts";
import { checkNames, NOTE, operationOf } from "./postgres.ts";
import type { Script, Table } from "./script.ts";
import { block, dropSequence, identifier, literal, nameParts, Tables } from "./tables.ts";

const SCHEMA = "scd2_playground";
const TARGET = `${SCHEMA}.dimension`;
const SOURCE = `${SCHEMA}.source`;

// Under `table_suffix` the target is a view, and the loads are its table's.
const DROP_EARLIER_RUN = block(`
DECLARE
  earlier regclass := to_regclass(coalesce((
    SELECT format('%I.%I', table_schema, table_name) FROM information_schema.view_table_usage
    WHERE view_schema || '.' || view_name = '${TARGET}' LIMIT 1), '${TARGET}'));
  notes text[] := ARRAY(SELECT DISTINCT note FROM scd2_loads WHERE to_regclass(target) = earlier);
BEGIN
  IF notes = '{${NOTE}}' THEN
    PERFORM scd2_drop(earlier::text);
  ELSIF notes <> '{}' THEN
    RAISE '${TARGET} has loads that are not the playground''s. Rename it, or drop it with scd2_drop.';
  ELSIF obj_description(earlier, 'pg_class') = '${NOTE}' THEN
    DROP TABLE ${TARGET};
  END IF;
END`);

export function toSql(script: Script): string {
  const { spec, steps, columns } = script;
  checkNames(script);
  const made = new Tables();
  const statements = steps.map((played) => {
    const [operation, tables] = [operationOf(played, spec), played.tables()];
    if (!operation) return made.fill(TARGET, tables[0]);
    const source = tables.some(({ name }) => name === undefined) ? [["source", SOURCE]] : [];
    const args = [...source, ...operation.args].map(([name, text]) => `${name} => ${literal(text)}`);
    return [
      ...(zoneOf(played.spec) === zoneOf(played.before?.spec ?? spec) ? [] : [zoneOf(played.spec)]),
      ...tables.flatMap((table) => made.fill(sourceName(table), table)),
      `SELECT * FROM scd2_${operation.name}(${[literal(TARGET), ...args].join(", ")});`,
    ];
  });
  const orderBy = rowOrder(steps.at(-1)?.spec ?? spec, columns).map(
    ({ name, type }) => identifier(name) + (isText(type) ? ' COLLATE "C"' : ""),
  );
  return [
    `-- Builds ${TARGET}, in place of any that the playground built before.
BEGIN;
${zoneOf(spec)}
CREATE EXTENSION IF NOT EXISTS scd2;
CREATE SCHEMA IF NOT EXISTS ${SCHEMA};
SET LOCAL scd2.note = '${NOTE}';
${[DROP_EARLIER_RUN, ...dropSequence(spec, TARGET)].join("\n")}`,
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
