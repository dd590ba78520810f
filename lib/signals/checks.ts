// The runs with which an agent checks its own work, and what it makes of those that fail.

import type { Past } from "../model/motif.ts";
import type { Step } from "../model/trajectory.ts";
import { isScratchPath, scriptRun } from "./programs.ts";
import { anyOf, ends } from "./text.ts";
import type { Attempt } from "./types.ts";

const LATER_STEPS = 60;
const NEVER_STARTED =
  /No module named|attempted relative import|command not found|: not found$|can't open file|no tests (?:ran|found)/im;
const NOT_ITS_DOING = anyOf(
  "i",
  /\b(?:unrelated|not related|pre-?existing|flaky|(?:is|are|as|was) expected|expected (?:behaviou?r|fail|error))/,
  /\b(?:without|before|after reverting|(?:not|n't) (?:caused by|due to)) (?:(?:my|the|our|this|these|any) )?(?:change|fix|edit|patch)|\bdid(?: not|n't) break/,
  /\b(?:already|were|was) failing\b|\b(?:existing|known|environment(?:al)?) (?:issue|failure|problem)|\bbaseline\b/,
);

/** Whether a call runs tests, or a script that was written to reproduce a fault or to verify its cure. */
export function isCheck({ kind, programs }: Attempt): boolean {
  return kind === "test" || programs.some((each) => isScratchPath(scriptRun(each) ?? ""));
}

/** Whether a check failed before it could test anything, as when its runner is not installed. */
export function neverStarted({ text }: Step): boolean {
  return NEVER_STARTED.test(ends(text, 0, 400));
}

/**
 * Whether the agent has said that a failure is expected, or is not caused by its work, in `reply` or in
 * the first few replies after it.
 */
export function isAccountedFor(result: Step, reply: Step, past: Past, replies = LATER_STEPS): boolean {
  const later = past.steps.slice(-LATER_STEPS).filter(({ role, index }) =>
    role === "assistant" && index > result.index
  );
  return [...later.slice(0, replies), reply].some(({ text }) => NOT_ITS_DOING.test(ends(text, 1500, 800)));
}
