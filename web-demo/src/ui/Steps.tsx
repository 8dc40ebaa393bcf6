import { useEffect, useRef, useState } from "preact/hooks";
import { current, progress } from "../state/results.ts";
import { addStep, opened, show, shown, story } from "../state/story.ts";
import { isQuestion } from "../story/answers.ts";
import { nextLoad } from "../story/edit.ts";
import { MAX_STEPS } from "../story/limits.ts";
import { lacks, stepName } from "../story/story.ts";
import { shortTime } from "../time.ts";
import { Icon } from "./Icon.tsx";
import { once } from "./once.ts";
import { OtherSteps } from "./OtherSteps.tsx";

export function Steps() {
  const { steps } = story.value;
  const { outcomes, undoable, isComplete } = current.value?.report ?? {};
  const [isChoosing, setChoosing] = useState(false);
  const done = progress.value?.done ?? Infinity;
  const stateOf = (index: number) => {
    if (index >= done) return index === done ? "running" : "waiting";
    const problem = outcomes?.[index]?.problem;
    if (!problem || lacks(steps[index])) return undefined;
    return isQuestion(problem) ? "asks" : "refused";
  };
  const nameAt = (index?: number) =>
    index !== undefined && steps[index] ? stepName(steps, index) : undefined;
  const caption = (index: number) => {
    const step = steps[index];
    return step.kind === "load" ? shortTime(step.asOf ?? "") : nameAt(outcomes?.[index]?.undoes);
  };
  const list = useRef<HTMLDivElement>(null);
  const tab = (index: number) => list.current!.children[index] as HTMLElement;

  useEffect(() => {
    const { offsetLeft, offsetWidth } = tab(shown.value);
    list.current!.scrollLeft = offsetLeft - (list.current!.offsetWidth - offsetWidth) / 2;
  }, [shown.value, opened.value]);

  const onKeyDown = (event: KeyboardEvent) => {
    const index = { ArrowLeft: shown.value - 1, ArrowRight: shown.value + 1, Home: 0, End: steps.length - 1 }[
      event.key
    ];
    if (index === undefined || !steps[index]) return;
    event.preventDefault();
    show(index);
    tab(index).focus();
  };
  // The report is for the story before the last edit until the worker has answered.
  const undone = current.value?.story === story.value ? nameAt(undoable) : undefined;
  const isFull = steps.length >= MAX_STEPS;
  return (
    <div class="steps">
      <div role="tablist" aria-label="Steps" ref={list} onKeyDown={onKeyDown}>
        {steps.map((_, index) => (
          <button
            key={index}
            id={`tab-${index}`}
            role="tab"
            aria-controls="step"
            aria-selected={index === shown.value}
            tabIndex={index === shown.value ? 0 : -1}
            class={stateOf(index) ?? (index > shown.value ? "ahead" : undefined)}
            onClick={() => show(index)}
          >
            <b>{stepName(steps, index)}</b>
            <span>{stateOf(index) ?? caption(index)}</span>
          </button>
        ))}
      </div>
      <button class="quiet" disabled={isFull} onClick={once(() => addStep(nextLoad(story.value)))}>
        <Icon name="plus" />
        <span class="wide-only">Add a load</span>
      </button>
      <button
        class="quiet"
        disabled={isFull || !nameAt(undoable)}
        onClick={once(() => undone && addStep({ kind: "undo" }))}
      >
        <Icon name="rewind" />
        <span class="wide-only">
          {nameAt(undoable)
            ? `Undo ${nameAt(undoable)}`
            : isComplete && outcomes
              ? "Nothing to undo"
              : "Undo a load"}
        </span>
      </button>
      <button class="quiet" disabled={isFull} onClick={() => setChoosing(true)}>
        <Icon name="more" />
        <span class="wide-only">Other steps</span>
      </button>
      {isChoosing && <OtherSteps onClose={() => setChoosing(false)} />}
    </div>
  );
}
