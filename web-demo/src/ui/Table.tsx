import { Fragment } from "preact";
import type { Column, Lane, Page, Row } from "../engine/view.ts";
import { isNumber } from "../sql-types.ts";
import { select, selected } from "../state/story.ts";
import { Icon } from "./Icon.tsx";
import { Value } from "./Value.tsx";
import { Why } from "./Why.tsx";
import { ROLES } from "./words.ts";

export function toggleRow({ id }: Row, { key }: Lane): void {
  select(selected.value === id ? undefined : { id, key });
}

export function Table({ page, stepName }: { page: Page; stepName: string }) {
  const { columns, lanes } = page;
  const shown = lanes.items.filter((lane) => lane.rows.some((row) => row.inForce));
  return (
    <div class="table-scroll" tabIndex={0} role="group" aria-label="Rows">
      <table>
        <thead>
          <tr>
            <th scope="col">
              {stepName}
              <small>change</small>
            </th>
            {columns.map((column) => (
              <th scope="col" key={column.name} class={columnClass(column)} title={column.type}>
                {column.name}
                <small>{ROLES.get(column.role) ?? column.type}</small>
              </th>
            ))}
          </tr>
        </thead>
        {shown.map((lane) => (
          <tbody key={lane.id}>
            {lane.rows
              .filter((row) => row.inForce)
              .map((row) => (
                <Fragment key={row.id}>
                  <TableRow row={row} lane={lane} columns={columns} />
                  {selected.value === row.id && (
                    <tr class="why-row">
                      <td colSpan={columns.length + 1}>
                        <Why row={row} lane={lane} page={page} stepName={stepName} />
                      </td>
                    </tr>
                  )}
                </Fragment>
              ))}
          </tbody>
        ))}
      </table>
      {shown.length === 0 && <p class="no-rows">No rows to show.</p>}
    </div>
  );
}

function TableRow({ row, lane, columns }: { row: Row; lane: Lane; columns: Column[] }) {
  const isSelected = selected.value === row.id;
  // A drag that selects some text is not a click on the row.
  const onClick = (event: MouseEvent) =>
    (event.detail === 0 || getSelection()?.isCollapsed !== false) && toggleRow(row, lane);
  return (
    <tr class={`version ${row.mark ?? ""} ${isSelected ? "selected" : ""}`} onClick={onClick}>
      <th scope="row">
        <button
          aria-expanded={isSelected}
          aria-label={`Why: key ${lane.key.join(", ")}, version ${row.number}, ${row.mark ?? "untouched"}`}
        >
          <Icon name="right" />
          {row.mark && <span class="badge">{row.mark}</span>}
        </button>
      </th>
      {columns.map((column, at) => (
        <td
          key={column.name}
          title={(isHash(column) && row.cells[at]) || undefined}
          class={`${columnClass(column)} ${row.was && row.was[at] !== row.cells[at] ? changeClass(column) : ""}`}
        >
          <Value cell={row.cells[at]} />
        </td>
      ))}
    </tr>
  );
}

/** A hash is cut short, or it would push the interval out of view. */
const isHash = ({ role, type }: Column) => role === "row_hash" || (role === "version_id" && !isNumber(type));

function columnClass(column: Column): string {
  const { role, type } = column;
  const isAmount = isNumber(type) && role !== "key" && role !== "version_id";
  return `role-${role} ${isHash(column) ? "hash" : isAmount ? "number" : ""}`;
}

const changeClass = ({ role }: Column) =>
  role === "valid_to" || role === "is_current" ? "cell-ended" : "cell-overwritten";
