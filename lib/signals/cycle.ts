import { inputText } from "../model/steps.ts";
import { isPolling } from "./waiting.ts";
import type { Attempt, Ledger } from "./types.ts";

const LONGEST_CYCLE = 4;

/** Whether two calls and their results are alike. False in a trace that keeps no text. */
export function sameAgain(first: Attempt, second: Attempt): boolean {
  if (first.key !== second.key || !first.result || first.result.text !== second.result?.text) return false;
  return first.result.text !== "" || !/^(?:|\{\}|null)$/.test(inputText(first.call));
}

/** The calls of a round that has just been made twice with the same results, if this call starts it again. */
export function cycleResumed(
  { previous }: Attempt,
  { attempts, userSpokeAt }: Ledger,
): Attempt[] | undefined {
  const length = attempts.length - (previous?.position ?? attempts.length);
  if (length < 2 || length > LONGEST_CYCLE || attempts.length < 2 * length) return undefined;
  const [first, second] = [attempts.slice(-2 * length, -length), attempts.slice(-length)];
  const repeats = first[0].step.index > userSpokeAt && first.every((each, at) => sameAgain(each, second[at]));
  return repeats && !second.some(isPolling) ? second : undefined;
}
