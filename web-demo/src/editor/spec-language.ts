import {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import schema from "scd2/spec.schema.json";
import { suggest } from "./suggest.ts";

const highlighting = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: "var(--accent-text)" },
  { tag: tags.string, color: "var(--added)" },
  { tag: [tags.comment, tags.separator, tags.bracket], color: "var(--muted)" },
]);

const acceptFirst = (view: EditorView) =>
  acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));

export function specLanguage(columns: () => string[]): Extension {
  const complete = ({ state, pos, explicit }: CompletionContext) => {
    const { typed, options } = suggest(state.sliceDoc(0, pos), schema, columns());
    return typed || explicit ? { from: pos - typed.length, options } : null;
  };
  return [
    yaml(),
    syntaxHighlighting(highlighting),
    // With none selected, Enter is a new line.
    autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
    keymap.of([{ key: "Tab", run: acceptFirst }]),
    EditorView.lineWrapping,
  ];
}
