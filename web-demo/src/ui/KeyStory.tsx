import { signal } from "@preact/signals";
import type { Column, Explanation } from "../engine/view.ts";
import { story } from "../state/story.ts";
import { stepName } from "../story/story.ts";
import { shortTime } from "../time.ts";
import { Changes } from "./Changes.tsx";
import { Pager } from "./Pager.tsx";

interface Props {
  told: Explanation["story"];
  columns: Column[];
  onTurn: (page: number) => void;
}

/** It stays open from key to key. */
const isOpen = signal(false);

/** What `scd2 history` prints. */
export function KeyStory({ told: { value, problem }, columns, onTurn }: Props) {
  const { steps } = story.value;
  const nameOf = (step: number) => (steps[step] ? stepName(steps, step) : "A load");
  return (
    <details
      class="key-story"
      open={isOpen.value}
      onToggle={(event) => (isOpen.value = event.currentTarget.open)}
    >
      <summary>This key’s story</summary>
      {problem && <p>{problem.message}</p>}
      {value?.total === 0 && <p>The revisions hold nothing about it.</p>}
      <ol>
        {value?.items.map(({ step, isUndo, action, validFrom, changes }, at) => (
          <li key={at}>
            <b>{isUndo ? `Undo of ${nameOf(step)}` : nameOf(step)}</b>{" "}
            <span class={`action ${action}`}>{action}</span>{" "}
            <span class="muted">from {shortTime(validFrom)}</span>{" "}
            <Changes changes={changes} columns={columns} />
          </li>
        ))}
      </ol>
      {value && <Pager of={value} noun="episodes" onTurn={onTurn} />}
    </details>
  );
}
