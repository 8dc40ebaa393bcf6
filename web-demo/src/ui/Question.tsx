import type { Problem } from "../problem.ts";
import { edit, shown, story } from "../state/story.ts";
import { answersTo, asksForEncoding, isQuestion, type Answer } from "../story/answers.ts";
import { withType } from "../story/edit.ts";
import type { Sheet } from "../story/story.ts";
import { Callout } from "./Callout.tsx";
import { Lines } from "./Lines.tsx";
import { EncodingPicker, setFlags } from "./ReadingOptions.tsx";

interface Props {
  sheet: Sheet;
  at: number;
  problem?: Problem;
}

/** The buttons stand in for the hint, which names the same flags. */
export function Question({ sheet, at, problem }: Props) {
  if (!problem || !isQuestion(problem)) return null;
  const give = ({ flags, type }: Answer) =>
    type ? edit(withType(story.value, shown.value, ...type)) : setFlags(sheet, at, flags);
  return (
    <Callout tone="question" problem={{ ...problem, hint: undefined }}>
      {problem.rows && <Lines {...problem.rows} />}
      <div class="toolbar">
        {asksForEncoding(problem) && <EncodingPicker sheet={sheet} at={at} />}
        {answersTo(problem).map((answer) => (
          <button class="small" key={answer.label} onClick={() => give(answer)}>
            {answer.label}
          </button>
        ))}
      </div>
    </Callout>
  );
}
