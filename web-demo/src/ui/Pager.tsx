import type { Paged } from "../engine/view.ts";
import { Icon } from "./Icon.tsx";

interface Props {
  of: Paged<unknown>;
  /** What is paged, for the buttons' names. */
  noun?: string;
  onTurn: (page: number) => void;
}

export function Pager({ of: { page, pages }, noun = "page", onTurn }: Props) {
  if (pages === 1) return null;
  return (
    <div class="pager">
      <button
        class="quiet small"
        aria-label={`Previous ${noun}`}
        disabled={page === 0}
        onClick={() => onTurn(page - 1)}
      >
        <Icon name="left" />
      </button>
      Page {(page + 1).toLocaleString("en")} of {pages.toLocaleString("en")}
      <button
        class="quiet small"
        aria-label={`Next ${noun}`}
        disabled={page === pages - 1}
        onClick={() => onTurn(page + 1)}
      >
        <Icon name="right" />
      </button>
    </div>
  );
}
