import examples from "virtual:gallery";
import { ask } from "../state/engine.ts";
import { notifyError } from "../state/notice.ts";
import { switchTo } from "../state/story.ts";
import { Work } from "../state/work.ts";
import type { Story } from "../story/story.ts";
import { Dialog } from "./Dialog.tsx";
import { Prose } from "./Prose.tsx";

const groups = [...new Set(examples.map((example) => example.group))];

export function Gallery({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Examples" wide onClose={onClose}>
      {groups.map((group) => (
        <section class="gallery" key={group}>
          <h3>{group}</h3>
          <div>
            {examples
              .filter((example) => example.group === group)
              .map(({ story }) => (
                <button
                  key={story.title}
                  onClick={() => openExample(story).catch(notifyError).finally(onClose)}
                >
                  <b>{story.title}</b>
                  <span>
                    <Prose text={story.about} />
                  </span>
                </button>
              ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}

async function openExample(example: Story): Promise<void> {
  const { origin } = example;
  const imported = origin && (await ask((engine) => engine.importSpec(origin.tool, origin.config)));
  if (imported?.problem) throw new Error(imported.problem.message);
  const story = { ...example, spec: imported?.value.spec ?? example.spec };
  // An example about a mistake opens on the error.
  const refused = await ask((engine) => engine.firstRefusal(story));
  switchTo(new Work(story), "Example opened.", refused);
}
