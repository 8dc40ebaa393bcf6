import { defaultKeymap } from "@codemirror/commands";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../problem.ts";

export type Mark = Pick<Problem, "message" | "line" | "column"> & { isWarning?: boolean };

interface Props {
  label: string;
  value: string;
  onChange: (value: string, how: { isPasted: boolean; isAllNew: boolean }) => void;
  /** Asked before the text changes to a new length. */
  allows: (length: number) => boolean;
  /** Undefined while they are being worked out, which leaves the old marks in place. */
  problems?: Mark[];
  placeholder?: string;
  extensions?: Extension;
  autofocus?: boolean;
}

/**
 * A CodeMirror editor. It draws only the visible lines, so a large file stays quick. Tab leaves it.
 * It has no undo of its own, since the page's covers every edit.
 */
export function Editor(props: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  const text = useRef(props.value);
  latest.current = props;

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      doc: props.value,
      extensions: [
        lineNumbers(),
        search({ top: true }),
        keymap.of([...defaultKeymap, ...searchKeymap]),
        placeholder(props.placeholder ?? ""),
        EditorState.tabSize.of(8),
        EditorView.contentAttributes.of({
          "aria-label": props.label,
          tabindex: "0",
          ...(props.autofocus && { autofocus: "" }),
        }),
        EditorState.transactionFilter.of((change) =>
          !change.docChanged || change.isUserEvent("replace") || latest.current.allows(change.newDoc.length)
            ? change
            : [],
        ),
        EditorView.updateListener.of(({ transactions, changes, startState, state }) => {
          if (!transactions.some((change) => change.docChanged && !change.isUserEvent("replace"))) return;
          text.current = state.doc.toString();
          const isPasted = transactions.some((change) => change.isUserEvent("input.paste"));
          let kept = startState.doc.length;
          changes.iterChangedRanges((from, to) => (kept -= to - from));
          latest.current.onChange(text.current, {
            isPasted,
            isAllNew: state.doc.length === 0 || (isPasted && kept === 0),
          });
        }),
        props.extensions ?? [],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    if (props.value === text.current) return;
    text.current = props.value;
    replace(view.current!, props.value);
  }, [props.value]);

  useLayoutEffect(() => {
    const editor = view.current!;
    const marks = props.problems?.flatMap((problem) => diagnostic(editor.state.doc, problem));
    if (marks) editor.dispatch(setDiagnostics(editor.state, marks));
  }, [props.problems]);

  return <div class="editor" ref={parent} />;
}

/** Changes only what differs, so that after an undo the cursor is where the edit was. */
function replace(editor: EditorView, value: string): void {
  const [old, text] = [editor.state.doc.toString(), value.replace(/\r\n?/g, "\n")];
  const shorter = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shorter && old[from] === text[from]) from += 1;
  while (from + tail < shorter && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail += 1;
  editor.dispatch({
    changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
    selection: { anchor: editor.hasFocus ? text.length - tail : from },
    scrollIntoView: editor.hasFocus,
    userEvent: "replace",
  });
}

/** Puts the cursor on a line of the editor inside an element. */
export function goToLine(container: Element | null, number: number): void {
  const editor = container instanceof HTMLElement && EditorView.findFromDOM(container);
  if (!editor) return;
  const { from } = editor.state.doc.line(Math.min(number, editor.state.doc.lines));
  editor.focus();
  editor.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
}

/** Underlines the word at the problem's column, or its whole line. */
function diagnostic(doc: Text, { line, column, message, isWarning }: Mark): Diagnostic | [] {
  if (!line) return [];
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  const start = column ? [...text].slice(0, column - 1).join("").length : 0;
  const word = column ? /^("[^"]*"|[^\s,:\]}]+)/.exec(text.slice(start))?.[0] : undefined;
  const range = word ? { from: from + start, to: from + start + word.length } : { from, to };
  return { ...range, severity: isWarning ? "warning" : "error", message };
}
