import type { Change, Column } from "../engine/view.ts";
import { Value } from "./Value.tsx";
import { ROLES } from "./words.ts";

export function Changes({ changes, columns }: { changes: Change[]; columns: Column[] }) {
  if (changes.length === 0) return null;
  return (
    <ul class="changes">
      {changes.map((change) => (
        <li key={change.column}>
          <code>{change.column}</code>{" "}
          <del>
            <Value cell={change.old} />
          </del>{" "}
          →{" "}
          <ins>
            <Value cell={change.new} />
          </ins>{" "}
          <small>{ROLES.get(columns.find(({ name }) => name === change.column)?.role ?? "")}</small>
        </li>
      ))}
    </ul>
  );
}
