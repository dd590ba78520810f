import { focusedSteps } from "../../../model/steps.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import { type QuotedStep, quotedTokens, quoteStep } from "../../../send/judge/quote.ts";
import { bisect } from "../../../stats/bisect.ts";
import { sum } from "../../../stats/mean.ts";

const [USUAL_TOKENS, MOST_TOKENS] = [16_000, 60_000];
/** A long run gets this much room for each step, up to the most. */
const TOKENS_PER_STEP = 150;
/** Past this many steps, each would be too short to read. */
const MOST_STEPS = 800;
const ENDING_STEPS = 100;

/** What the user asked for, and how the run ended, are cut last. Tools' results are cut first. */
function weightOf({ role, injected }: Step, stepsLeft: number): number {
  return (role === "user" && !injected) || stepsLeft < 3 ? 6 : role === "assistant" ? 2 : 1;
}

/** A run's steps within one request. The longest keep their head and tail, and a very long run loses its middle. */
export function fitSteps(
  run: Trajectory,
  redact: (text: string) => string,
): { steps: QuotedStep[]; unread: number } {
  const all = focusedSteps(run).filter(({ role }) => role !== "system");
  const unread = Math.max(0, all.length - MOST_STEPS);
  const steps = all.toSpliced(MOST_STEPS - ENDING_STEPS, unread);
  const budget = Math.min(MOST_TOKENS, Math.max(USUAL_TOKENS, steps.length * TOKENS_PER_STEP));
  const sizes = steps.map(quotedTokens);
  const weights = steps.map((step, at) => weightOf(step, steps.length - 1 - at));
  const total = (room: number) => sum(sizes.map((size, at) => Math.min(size, room * weights[at])));
  const room = Math.floor(bisect(0, budget, (room) => total(room) > budget));
  return { steps: steps.map((step, at) => quoteStep(step, room * weights[at], redact)), unread };
}
