import { history, historyKeymap } from "@codemirror/commands";
import { keymap } from "@codemirror/view";
import { signal, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo } from "preact/hooks";
import examples from "virtual:gallery";
import { Editor } from "../editor/Editor.tsx";
import type { Session } from "../engine/session.ts";
import { ask } from "../state/engine.ts";
import { notify, notifyError } from "../state/notice.ts";
import { edit, story } from "../state/story.ts";
import { withoutAsOf } from "../story/edit.ts";
import { Callout } from "./Callout.tsx";
import { Dialog } from "./Dialog.tsx";
import { fitsSpec } from "./SpecPanel.tsx";
import { TOOLS } from "./words.ts";

const sampleFor = (tool: string) =>
  examples.find(({ story }) => story.origin?.tool === tool)?.story.origin?.config;

/** Outlives the dialog, which a stray click closes. */
const origin = signal({ tool: "dbt", config: "" });

const CONFIG_LABEL = "Its settings, as YAML, JSON or the whole model";

const ownUndo = [history(), keymap.of(historyKeymap)];

export function Importer({ onClose }: { onClose: () => void }) {
  const imported = useSignal<ReturnType<Session["importSpec"]> | undefined>(undefined);
  useSignalEffect(() => {
    const { tool, config } = origin.value;
    const result = config.trim()
      ? ask((engine) => engine.importSpec(tool, config))
      : Promise.resolve(undefined);
    let isNewest = true;
    result.then((value) => isNewest && (imported.value = value), notifyError);
    return () => void (isNewest = false);
  });

  const { tool, config } = origin.value;
  const { value: { spec, hasOwnTimes } = {}, problem } = imported.value ?? {};
  const problems = useMemo(() => (problem ? [problem] : []), [problem]);
  const use = () => {
    edit({ ...(hasOwnTimes ? withoutAsOf(story.value) : story.value), spec: spec!, origin: origin.value });
    notify({
      message: hasOwnTimes
        ? "Spec replaced, and each as_of cleared: the rows carry their own times."
        : "Spec replaced.",
    });
    onClose();
  };
  return (
    <Dialog title="Import a config" wide onClose={onClose}>
      <label class="field">
        Tool
        <select
          value={tool}
          onChange={(event) => (origin.value = { config, tool: event.currentTarget.value })}
        >
          {[...TOOLS].map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <div class="importer">
        <div>
          {CONFIG_LABEL}
          <Editor
            key={tool}
            autofocus
            label={CONFIG_LABEL}
            placeholder={`# Paste them here. For example:\n${sampleFor(tool)}`}
            value={config}
            extensions={ownUndo}
            problems={problems}
            allows={fitsSpec}
            onChange={(config) => (origin.value = { tool, config })}
          />
        </div>
        <label>
          The same as a spec
          <textarea readOnly placeholder="The spec appears here as you type." value={spec ?? ""} />
        </label>
      </div>
      {problem && <Callout tone="error" problem={problem} />}
      <div class="dialog-actions">
        <button class="primary" disabled={spec === undefined} onClick={use}>
          Use this spec
        </button>
      </div>
    </Dialog>
  );
}
