/** What is pasted among the rows, as the reader would have it. */
import { EditorView } from "@codemirror/view";

/** A cell in quotes, or else one that merely starts with a quote. */
const STARTS_WITH_QUOTE = /(?<=^|[\t\r\n])(?:("[^"]*(?:""[^"]*)*")(?=[\t\r\n]|$)|"[^\t\r\n]*)/g;

/** A spreadsheet quotes a cell only if it holds a tab or a line break. Any other quote is the cell's own. */
const quoteAsShown = (cells: string) =>
  cells.replace(STARTS_WITH_QUOTE, (cell, inQuotes?: string) =>
    inQuotes && /[\t\r\n]/.test(inQuotes) ? cell : `"${cell.replaceAll('"', '""')}"`,
  );

export function tidied(text: string, html = ""): string {
  const [firstLine] = text.split("\n", 1);
  // A file of tabs that quotes its cells does so in its header too.
  if (html.includes("<table") || (firstLine.includes("\t") && !firstLine.startsWith('"')))
    return quoteAsShown(text);
  // Text from a chat or a README comes between lines of backticks.
  return text.replace(/^\s*```.*\r?\n([^]*)```\s*$/, "$1");
}

export const tidyPaste = EditorView.domEventHandlers({
  paste({ clipboardData }, view) {
    const text = clipboardData?.getData("text/plain") ?? "";
    const tidy = tidied(text, clipboardData?.getData("text/html"));
    if (tidy === text) return false;
    view.dispatch(view.state.replaceSelection(tidy), { userEvent: "input.paste", scrollIntoView: true });
    return true;
  },
});
