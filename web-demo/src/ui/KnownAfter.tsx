import { filter, query, shown, story } from "../state/story.ts";
import { stepName } from "../story/story.ts";

/** The second of the two times: not when a thing was so, but when the table said it. */
export function KnownAfter() {
  const { steps } = story.value;
  if (shown.value === 0) return null;
  const choose = (step: number) => filter({ knownAfter: step < shown.value ? step : undefined, page: 0 });
  return (
    <label class="field known-after">
      As known after
      <select
        value={query.value.knownAfter ?? shown.value}
        onChange={(event) => choose(Number(event.currentTarget.value))}
      >
        {steps.slice(0, shown.value + 1).map((_, step) => (
          <option key={step} value={step}>
            {stepName(steps, step)}
          </option>
        ))}
      </select>
    </label>
  );
}
