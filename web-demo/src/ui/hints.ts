/** The engine's hints speak of SQL. These say what to do here. */
const REWORDINGS: [RegExp, string][] = [
  [/See scd2_check.*/, "What is wrong is listed below. To mend it, add a Repair step under Other steps."],
  [/See scd2_loads.*/, "Remove this step, or add a load before it."],
  [/undo the newer loads by their load id/, "put Undo steps for the newer loads before this one"],
  [/(with|pass) the override ("[^"]*")/g, "$1 the override $2 under More options"],
  [/, with which scd2_plan[^.]*/, ""],
  [
    /[Cc]ast (the|a source) column (to text )?in a view/,
    "Choose another type for the column, under the rows",
  ],
  [/, or alter the target's column[^.]*/, ""],
  [/[Dd]eclare (its|the column's) type in columns/, "choose its type under the rows"],
  [/,? in a view/, ""],
  [/^Pass as_of\./, "Fill in as_of."],
  [/^Pass run_id\./, "Fill in run_id, under More options."],
];

export function onThePage(hint: string): string {
  const text = REWORDINGS.reduce((text, [sql, here]) => text.replace(sql, here), hint);
  return text.replace(/^choose/, "Choose");
}
