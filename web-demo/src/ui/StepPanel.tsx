import { useState } from "preact/hooks";
import { Editor } from "../editor/Editor.tsx";
import { current } from "../state/results.ts";
import { editStep, removeShownStep, shown, story } from "../state/story.ts";
import { sheetsFor } from "../story/edit.ts";
import { isMend, sheetsOf, stepName, type Load, type Step } from "../story/story.ts";
import { Field } from "./Field.tsx";
import { Icon } from "./Icon.tsx";
import { once } from "./once.ts";
import { SheetEditor } from "./SheetEditor.tsx";
import { fitsSpec, language } from "./SpecPanel.tsx";
import { KeyFields, MendFields, PruningFields } from "./StepFields.tsx";
import { PURPOSES } from "./words.ts";

export function StepPanel() {
  const { steps } = story.value;
  const step = steps[shown.value];
  return (
    <section class="card" aria-label="Step">
      <div class="card-head">
        <h2>{stepName(steps, shown.value)}</h2>
        {step.kind === "load" && <LoadField load={step} name="asOf" label="as_of" placeholder="now" />}
        <span class="spacer" />
        <button
          class="quiet"
          aria-label="Remove this step"
          title="Remove this step"
          disabled={steps.length === 1}
          onClick={once(removeShownStep)}
        >
          <Icon name="trash" />
        </button>
      </div>
      {step.kind !== "load" && <p class="card-text">{describe(step)}</p>}
      {isMend(step) && <MendFields step={step} />}
      {step.kind === "prune" && <PruningFields step={step} />}
      {step.kind === "erase" && <KeyFields step={step} />}
      {step.kind === "load" && <SourceMismatch load={step} />}
      {sheetsOf(step).map((sheet, at) => (
        <SheetEditor key={sheet.name ?? at} sheet={sheet} at={at} />
      ))}
      {step.kind === "load" && <LoadOptions load={step} />}
    </section>
  );
}

function describe(step: Exclude<Step, Load>): string {
  if (step.kind !== "undo") return PURPOSES[step.kind];
  const { steps } = story.value;
  const undoes = current.value?.report.outcomes?.[shown.value]?.undoes;
  const first =
    undoes !== undefined && steps[undoes]
      ? stepName(steps, undoes)
      : "the newest load that changed something";
  return `Takes back ${first}, and any loads after it. Rows and surrogate keys return to what they were, and the next load behaves as if nothing had happened. Remove this step to redo.`;
}

function editLoad(change: Partial<Load>, field?: string): void {
  const step = story.value.steps[shown.value];
  if (step.kind === "load") editStep({ ...step, ...change }, field);
}

function SourceMismatch({ load }: { load: Load }) {
  const report = current.value?.report;
  if (!report?.outcomes?.[shown.value]?.problem) return null;
  const sheets = sheetsFor(report.sources, load.sheets);
  if (sheets.length === load.sheets.length && sheets.every((sheet) => load.sheets.includes(sheet)))
    return null;
  return (
    <p class="card-text">
      The spec reads {report.sources.join(", ") || "a single source"}.{" "}
      <button class="link" onClick={() => editLoad({ sheets })}>
        Match this load to it
      </button>
    </p>
  );
}

function LoadField({
  load,
  name,
  ...field
}: {
  load: Load;
  name: "asOf" | "runId";
  label: string;
  placeholder: string;
}) {
  return (
    <Field {...field} value={load[name]} onInput={(text) => editLoad({ [name]: text || undefined }, name)} />
  );
}

function LoadOptions({ load }: { load: Load }) {
  const [startsOpen] = useState(Boolean(load.override || load.spec || load.runId));
  const specField = (name: "override" | "spec", label: string, placeholder: string) => (
    <div class="option">
      <span>{label}</span>
      <Editor
        label={label}
        value={load[name] ?? ""}
        placeholder={placeholder}
        extensions={language}
        allows={fitsSpec}
        onChange={(text) => editLoad({ [name]: text || undefined }, name)}
      />
    </div>
  );
  return (
    <details class="card-foot" open={startsOpen}>
      <summary>More options</summary>
      <LoadField load={load} name="runId" label="run_id" placeholder="none" />
      {specField("override", "Override, for this load only", "late: splice")}
      {specField("spec", "A new spec, from this load on", "unchanged")}
    </details>
  );
}
