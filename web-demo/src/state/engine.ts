/** The worker, which can be stopped in the middle of a call. */
import { wrap, type Remote } from "comlink";
import type { Engine } from "../engine/worker.ts";

export class Cancelled extends Error {}

let worker: Worker | undefined;
let remote: Remote<Engine>;
const waiting = new Set<(error: Error) => void>();

export function ask<Asked extends Promise<unknown>>(
  question: (engine: Remote<Engine>) => Asked,
): Promise<Awaited<Asked>> {
  if (!worker) {
    worker = new Worker(new URL("../engine/worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("error", () => stop(new Error("The engine could not be loaded.")));
    remote = wrap<Engine>(worker);
  }
  return new Promise((resolve, reject) => {
    waiting.add(reject);
    void Promise.resolve(question(remote))
      .then(resolve, reject)
      .finally(() => waiting.delete(reject));
  });
}

/** The next question starts a new worker, which remembers nothing. */
export function stop(reason: Error): void {
  worker?.terminate();
  worker = undefined;
  waiting.forEach((reject) => reject(reason));
  waiting.clear();
}
