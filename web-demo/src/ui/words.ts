/** How the page explains the engine's terms. */

export const TOOLS = new Map([
  ["dbt", "dbt snapshot"],
  ["dataform", "Dataform SCD"],
  ["kirimana", "Kirimana SCD2 dimension"],
  ["datavault", "datavault4dbt record-tracking satellite"],
  ["dwlab", "Metadata-driven loader (dwlab)"],
]);

export const PURPOSES = {
  existing: "A table that another tool built. The loads take it over as it stands.",
  correct: "Sets values of one key over a span of time, splitting its versions where need be.",
  retract: "Says that one key did not exist over a span of time, which leaves a gap or a tombstone.",
  reinstate: "Says that one key did exist over a span of time: its gaps there take the values before them.",
  prune: "Removes old history for good. Earlier steps can no longer be undone.",
  erase: "Removes every trace of one key, for good.",
  repair: "Mends what another tool left broken, such as overlaps and keys with several open rows.",
};

export const COUNTS = new Map([
  ["added", "new keys"],
  ["versioned", "further versions"],
  ["updated", "keys, in place"],
  ["closed", "keys deleted"],
  ["removed", "versions deleted"],
  ["unchanged", "source rows"],
  ["late", "rows skipped"],
]);

/** Shown only when they are not zero. */
export const RARE_COUNTS = new Map([
  ["rejected", "rows set aside"],
  ["held", "back by the watermark"],
  ["pruned", "logged rows"],
]);

export const ACTIONS = new Map([
  ["added", "The key is new, so it gets a first version"],
  ["versioned", "The key gets a new version"],
  ["updated", "The key is changed in place, with no new version"],
  ["closed", "The key is deleted or missing from the source, so it is closed"],
  ["removed", "A version of the key is removed"],
  ["late", "A row for the key came too late, and is skipped"],
]);

export const ROLES = new Map([
  ["key", "key"],
  ["track", "tracked"],
  ["overwrite", "overwritten"],
  ["overwrite_current", "overwritten while current"],
  ["untracked", "untracked"],
  ["fixed", "fixed"],
  ["previous", "previous value"],
  ["latest", "latest value"],
  ["parent", "parent"],
]);

export const plural = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const nameOf = ({ title }: { title: string }) => title.trim() || "Untitled";
