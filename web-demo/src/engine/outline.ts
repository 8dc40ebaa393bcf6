import { isMap, isScalar, isSeq, parseDocument } from "yaml";

export interface Outline {
  key: string[];
  input?: string;
  time?: string;
  sources: string[];
  timeZone: string;
  sequence?: string;
}

/** What reading files, drawing and writing SQL need to know of a spec, even one that is half typed. */
export function outline(spec: string): Outline {
  const document = parseDocument(spec, { schema: "failsafe" });
  const texts = (name: string) => {
    const node = document.get(name, true);
    const items = (isSeq(node) ? node.items : [node]).map((item) =>
      isMap(item) ? item.get("name", true) : item,
    );
    return items.flatMap((item) => (isScalar(item) ? String(item.value) : []));
  };
  return {
    key: texts("key"),
    input: texts("input")[0],
    time: texts("time")[0],
    sources: texts("sources"),
    timeZone: texts("time_zone")[0] ?? "UTC",
    sequence: document.getIn(["layout", "version_id", "sequence"])?.toString(),
  };
}
