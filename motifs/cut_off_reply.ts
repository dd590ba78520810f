import type { Motif } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";

export function isCutOff({ role, stopReason = "", usage }: Step): boolean {
  // A limit of one token is a probe of the key or the quota.
  return role === "assistant" && /^(?:length|max_(?:output_)?tokens|model_length)$/i.test(stopReason) &&
    usage?.output !== 1;
}

/** Stays quiet on probes of one token. */
export const cutOffReply: Motif = {
  name: "cut-off-reply",
  description: "A reply stops at the limit on output tokens",
  severity: "warning",
  advice: "Raise the limit on output tokens, or have the agent write long files in parts.",
  detect: (step) =>
    isCutOff(step) &&
    `stopped with "${step.stopReason}"${step.usage ? ` after ${step.usage.output} tokens` : ""}`,
  expect: (step) => !isCutOff(step),
};
