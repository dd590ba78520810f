import type { Past } from "../model/motif.ts";
import { StepTracker } from "../model/past.ts";
import type { Step } from "../model/trajectory.ts";

const STEP_COST = 200;
const READINGS = 50;
const LATELY = 20;

function costOf({ text }: Step): number {
  return STEP_COST + text.length;
}

/** All searches together may read the run `READINGS` times, which keeps a scan linear. */
const allowance = new StepTracker(
  () => ({ characters: 0, found: new Set<string>() }),
  (state, step) => void (state.characters += READINGS * costOf(step)),
);

/**
 * Whether it is certain that no prompt, user or tool has shown the agent this text, in any thread.
 *
 * @example
 * ```ts
 * import type { Motif } from "@hindcast/toolkit";
 * import { wasNeverShown } from "@hindcast/toolkit/signals";
 *
 * const inventsCode: Motif["detect"] = ({ text }, past) => /SAVE10/.test(text) && wasNeverShown("SAVE10", past);
 * ```
 */
export function wasNeverShown(text: string, past: Past): boolean {
  const { run } = past;
  const state = run.track(allowance);
  if (state.found.has(text)) return false;
  // Most texts were shown lately and as they are, which spares compiling a pattern.
  const isShownIn = (step: Step) => step.role !== "assistant" && step.text.includes(text);
  if (run.steps.slice(-LATELY).some(isShownIn)) {
    state.found.add(text);
    return false;
  }
  // Some tools give their output inside JSON.
  const spellings = new Set([text, JSON.stringify(text).slice(1, -1)]);
  const pattern = new RegExp([...spellings].map(RegExp.escape).join("|"), "i");
  let shown = pattern.test(run.task ?? "");
  for (let at = run.steps.length - 1; at >= 0 && !shown; at--) {
    const step = run.steps[at];
    if ((state.characters -= costOf(step)) < 0) return false;
    shown = (step.role !== "assistant" && pattern.test(step.text)) ||
      pattern.test(step.changed?.system ?? "");
  }
  if (shown) state.found.add(text);
  return !shown;
}
