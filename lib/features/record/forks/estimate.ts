import { withoutUndefined } from "../../../model/json.ts";
import { totalSpending } from "../../../model/summary.ts";
import type { Estimate } from "../../replay/types.ts";
import type { RecordedCall } from "../live/playback/recorded_calls.ts";

/** What `repeat` forks at each step would spend, if they go on as long as the recording did. */
export function estimateForks(
  recordedCalls: RecordedCall[],
  steps: number[],
  repeat: number,
  maxCalls: number,
): Estimate {
  const replies = recordedCalls.filter(({ isModelCall }) => isModelCall).map(({ step }) => step);
  const live = steps.flatMap((from) => replies.filter(({ index }) => index >= from));
  const calls = Math.min(maxCalls, live.length * repeat);
  const scale = calls / (live.length || 1);
  const { usage, cost } = totalSpending(live);
  return withoutUndefined({
    calls,
    usage: {
      input: Math.round((usage?.input ?? 0) * scale),
      output: Math.round((usage?.output ?? 0) * scale),
    },
    cost: live.some(({ call }) => call?.played) || cost === undefined ? undefined : cost * scale,
  });
}
