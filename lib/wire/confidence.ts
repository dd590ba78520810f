import { asNumber, asObjects, asString } from "../model/json.ts";
import type { ToolCall } from "../model/trajectory.ts";

/**
 * How sure the model was of its choice. Where the tokens spell out the name of the first tool that it called,
 * that is the probability of the name. Otherwise it is the geometric mean over all tokens, which does not fall
 * with length.
 */
export function confidenceFromLogprobs(logprobs: unknown, [call]: ToolCall[]): number | undefined {
  const tokens = asObjects(logprobs).flatMap((entry) => {
    const logprob = asNumber(entry.logprob ?? entry.logProbability);
    return logprob === undefined ? [] : [{ text: asString(entry.token) ?? "", logprob }];
  });
  if (!tokens.length) return undefined;
  const nameAt = call?.name ? tokens.map((token) => token.text).join("").lastIndexOf(call.name) : -1;
  let [offset, all, name] = [0, 0, 0];
  for (const { text, logprob } of tokens) {
    if (nameAt >= 0 && offset < nameAt + call.name.length && offset + text.length > nameAt) name += logprob;
    offset += text.length;
    all += logprob;
  }
  return Math.min(1, Math.exp(nameAt >= 0 ? name : all / tokens.length));
}
