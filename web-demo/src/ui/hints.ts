/** The engine's hints speak of JavaScript. These say what to do here. */
const REWORDINGS: [RegExp, string][] = [
  [/See check\(\).*/, "What is wrong is listed below. To mend it, add a Repair step under Other steps."],
  [/See loads\(\).*/, "Remove this step, or add a load before it."],
  [/undo the newer loads by their load id/, "put Undo steps for the newer loads before this one"],
  [/(with|pass) the override ("[^"]*")/g, "$1 the override $2 under More options"],
  [/, with which plan[^.]*/, ""],
  [/ with the option columns/, " under the rows"],
  [/, or alter the target's column[^.]*/, ""],
  [/[Dd]eclare (its|the column's) type in columns/, "choose its type under the rows"],
  [/ To load the other keys meanwhile[^.]*\./, ""],
  [/^Pass asOf\./, "Fill in as_of."],
  [/^Pass runId\./, "Fill in run_id, under More options."],
  [/asOf/g, "as_of"],
];

export function onThePage(hint: string): string {
  const text = REWORDINGS.reduce((text, [sql, here]) => text.replace(sql, here), hint);
  return text.replace(/^choose/, "Choose");
}
