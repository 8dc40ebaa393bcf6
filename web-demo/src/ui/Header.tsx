import { useSignal } from "@preact/signals";
import { notifyError } from "../state/notice.ts";
import { story, switchTo } from "../state/story.ts";
import { Work } from "../state/work.ts";
import { blank, employees } from "../story/starters.ts";
import { toFragment } from "../story/link.ts";
import { copy, ManualCopy } from "./clipboard.tsx";
import { Gallery } from "./Gallery.tsx";
import { Icon } from "./Icon.tsx";
import { Importer } from "./Importer.tsx";
import { once } from "./once.ts";
import { Shelf } from "./Shelf.tsx";
import { toggleTheme } from "./theme.ts";

export function Header() {
  const dialog = useSignal<"gallery" | "importer" | "shelf" | undefined>(undefined);
  const close = () => (dialog.value = undefined);
  return (
    <header class="top">
      <div class="brand">
        <img src={`${import.meta.env.BASE_URL}logo.svg`} alt="" width="26" height="26" />
        <b>scd2</b>
        <span class="wide-only">playground</span>
      </div>
      <button onClick={() => (dialog.value = "gallery")}>
        <Icon name="grid" />
        <span class="roomy-only">Examples</span>
      </button>
      <button class="quiet" onClick={() => (dialog.value = "shelf")}>
        <Icon name="folder" />
        <span class="wide-only">My work</span>
      </button>
      <button class="quiet" onClick={() => (dialog.value = "importer")}>
        <Icon name="import" />
        <span class="wide-only">Import a config</span>
      </button>
      <button class="quiet" onClick={once(() => switchTo(new Work(blank), "Started afresh."))}>
        <Icon name="file" />
        <span class="wide-only">Start blank</span>
      </button>
      <span class="spacer" />
      <button class="quiet" onClick={once(() => switchTo(new Work(employees), "Opened the first example."))}>
        <Icon name="home" />
        <span class="wide-only">Reset</span>
      </button>
      <button
        class="quiet"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={toggleTheme}
      >
        <Icon name="theme" />
      </button>
      <button class="primary" onClick={() => share().catch(notifyError)}>
        <Icon name="link" />
        <span class="wide-only">Share</span>
      </button>
      {dialog.value === "gallery" && <Gallery onClose={close} />}
      {dialog.value === "importer" && <Importer onClose={close} />}
      {dialog.value === "shelf" && <Shelf onClose={close} />}
      <ManualCopy />
    </header>
  );
}

async function share(): Promise<void> {
  const link = new URL(toFragment(story.value), location.href);
  await copy(link.href, "Link copied. It holds the spec and all the data.");
}
