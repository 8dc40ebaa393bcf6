/** The fields of the steps that have no rows. */
import { results } from "../state/results.ts";
import { editStep } from "../state/story.ts";
import type { Mend, StepOf, Values } from "../story/story.ts";
import { Field } from "./Field.tsx";
import { Icon } from "./Icon.tsx";

const SETTABLE_ROLES = ["track", "overwrite", "overwrite_current", "untracked", "fixed"];

const withValue = (values: Values, at: number, text: string) => values.with(at, [values[at][0], text]);

export function KeyFields({ step }: { step: Mend | StepOf<"erase"> }) {
  return (
    <fieldset>
      <legend>The key</legend>
      {step.key.map(([name, value], at) => (
        <Field
          key={name}
          label={name}
          value={value}
          placeholder={step.key.length > 1 ? "NULL" : undefined}
          onInput={(text) => editStep({ ...step, key: withValue(step.key, at, text) }, `key ${at}`)}
        />
      ))}
    </fieldset>
  );
}

export function MendFields({ step }: { step: Mend }) {
  const recordsRuns = results.value?.page?.columns.some(({ role }) => role.endsWith("run_id"));
  return (
    <>
      <KeyFields step={step} />
      {step.kind === "correct" && <ValueFields step={step} />}
      <fieldset>
        <legend>The span</legend>
        <Field
          label="valid_from"
          value={step.from}
          placeholder="the first version"
          onInput={(from) => editStep({ ...step, from }, "from")}
        />
        <Field
          label="valid_to"
          value={step.to}
          placeholder="no end"
          onInput={(to) => editStep({ ...step, to }, "to")}
        />
        {(recordsRuns || step.runId !== undefined) && (
          <Field
            label="run_id"
            value={step.runId}
            onInput={(runId) => editStep({ ...step, runId }, "runId")}
          />
        )}
      </fieldset>
    </>
  );
}

function ValueFields({ step }: { step: StepOf<"correct"> }) {
  const { values } = step;
  const unset = (results.value?.page?.columns ?? []).filter(
    ({ name, role }) => SETTABLE_ROLES.includes(role) && !values.some(([other]) => other === name),
  );
  return (
    <fieldset>
      <legend>The right values</legend>
      {values.map(([name, value], at) => (
        <div class="toolbar" key={name}>
          <Field
            label={name}
            value={value}
            placeholder="NULL"
            onInput={(text) => editStep({ ...step, values: withValue(values, at, text) }, `value ${at}`)}
          />
          <button
            class="quiet small"
            aria-label={`Leave ${name} alone`}
            onClick={() => editStep({ ...step, values: values.toSpliced(at, 1) })}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
      <div class="toolbar">
        {unset.map(({ name }) => (
          <button
            key={name}
            class="quiet small"
            aria-label={`Set ${name} too`}
            onClick={() => editStep({ ...step, values: [...values, [name, ""]] })}
          >
            <Icon name="plus" />
            {name}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

export function PruningFields({ step }: { step: StepOf<"prune"> }) {
  return (
    <fieldset>
      <legend>What goes</legend>
      <Field
        label="before"
        value={step.before}
        placeholder="2024-01-01"
        onInput={(before) => editStep({ ...step, before }, "before")}
      />
      <label class="check">
        <input
          type="checkbox"
          checked={step.versions}
          onChange={(event) => editStep({ ...step, versions: event.currentTarget.checked })}
        />
        Versions that had ended, as well as a feed’s logged rows
      </label>
    </fieldset>
  );
}
