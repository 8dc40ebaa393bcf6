import { results } from "../state/results.ts";
import { addStep } from "../state/story.ts";
import type { Step, Values } from "../story/story.ts";
import { Dialog } from "./Dialog.tsx";
import { PURPOSES } from "./words.ts";

export function OtherSteps({ onClose }: { onClose: () => void }) {
  const { page, report } = results.value ?? {};
  const columns = page?.columns ?? [];
  const keyNames = columns.flatMap(({ name, role }) => (role === "key" ? name : []));
  const key: Values = (keyNames.length > 0 ? keyNames : (report?.key ?? [])).map((name) => [name, ""]);
  const tracked = columns.find(({ role }) => role === "track")?.name;
  const offers = [
    ["Correct", { kind: "correct", key, values: tracked ? [[tracked, ""]] : [] }],
    ["Retract", { kind: "retract", key }],
    ["Reinstate", { kind: "reinstate", key }],
    ["Prune", { kind: "prune", before: "", versions: true }],
    ["Erase", { kind: "erase", key }],
    ["Repair", { kind: "repair" }],
  ] satisfies [string, Step][];
  const add = (step: Step) => {
    addStep(step);
    onClose();
  };
  return (
    <Dialog title="Add a step" onClose={onClose}>
      <div class="gallery">
        <div>
          {offers.map(([label, step]) => (
            <button key={label} onClick={() => add(step)}>
              <b>{label}</b>
              <span>{PURPOSES[step.kind]}</span>
            </button>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
