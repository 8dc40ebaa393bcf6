import { opened, redoEdit, shown, story, undoEdit, work } from "../state/story.ts";
import { Header } from "./Header.tsx";
import { Icon } from "./Icon.tsx";
import { Prose } from "./Prose.tsx";
import { Result } from "./Result.tsx";
import { SpecPanel } from "./SpecPanel.tsx";
import { StepPanel } from "./StepPanel.tsx";
import { Steps } from "./Steps.tsx";
import { Toast } from "./Toast.tsx";
import { nameOf } from "./words.ts";

export function App() {
  const { canUndo, canRedo } = work.value.revisions;
  return (
    <>
      <Header />
      <Toast />
      <main>
        <div class="intro">
          <h1>{nameOf(story.value)}</h1>
          <button
            class="quiet"
            aria-label="Undo the edit"
            title="Undo the edit (Ctrl+Z)"
            disabled={!canUndo}
            onClick={undoEdit}
          >
            <Icon name="undo" />
          </button>
          <button
            class="quiet"
            aria-label="Redo the edit"
            title="Redo the edit (Ctrl+Shift+Z)"
            disabled={!canRedo}
            onClick={redoEdit}
          >
            <Icon name="redo" />
          </button>
          <p>
            <Prose text={story.value.about} />
          </p>
        </div>
        <Steps />
        <div class="workspace" id="step" role="tabpanel" aria-labelledby={`tab-${shown.value}`}>
          <div class="stack" key={opened.value}>
            <SpecPanel />
            <StepPanel key={shown.value} />
          </div>
          <Result />
        </div>
      </main>
    </>
  );
}
