import type { Motif, Past } from "../lib/model/motif.ts";
import { StepTracker } from "../lib/model/past.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";

/** Shorter replies are stock phrases, which are right to repeat. */
const SHORTEST = 60;
/** A text this long does not come out the same twice unless the agent is stuck. */
const LONG = 400;
const WINDOW = 40;
const PAGING = /\b(?:scroll|next page|still (?:waiting|running))/i;

function isMessage({ role, text, toolCalls, injected, error }: Step): boolean {
  return role === "assistant" && toolCalls.length === 0 && text.length >= SHORTEST && !injected &&
    error === undefined;
}

/** The words of the messages in the window, since each is compared with several later ones. */
const split = new StepTracker(
  () => new Map<Step, Set<string>>(),
  (words) => void (words.size > WINDOW && words.delete(words.keys().next().value!)),
);

function wordsOf(step: Step, past: Past): Set<string> {
  const words = past.track(split);
  if (!words.has(step)) words.set(step, new Set(ends(step.text, 1500, 500).toLowerCase().match(/\w+/g)));
  return words.get(step)!;
}

/** Nearly the same words, and no number that is new: a report on each of many items is not a repeat. */
function rewords(known: Set<string>, words: Set<string>): boolean {
  const added = [...words.difference(known)];
  return words.size - added.length >= 0.8 * (known.size + added.length) &&
    !added.some((word) => /\d/.test(word));
}

/** The earlier messages that this one repeats, if they are enough to call it a loop. */
function copiesOf(step: Step, past: Past): Step[] {
  const { name, text } = step;
  const alike = past.steps.slice(-WINDOW).filter((each) =>
    Math.abs(each.text.length - text.length) <= text.length / 4 && each.name === name && isMessage(each)
  );
  if (alike.length === 0 || PAGING.test(text.slice(0, 200))) return [];
  // A user may well ask the same thing twice.
  const unprompted = alike.filter(({ index }) => index > ledgerOf(past).userSpokeAt).slice(-6);
  const exact = alike.filter((each) => each.text === text);
  if (exact.length >= 2 || (text.length >= LONG && unprompted.includes(exact[0]))) return exact.slice(-2);
  if (unprompted.length < 2) return [];
  const words = wordsOf(step, past);
  const reworded = unprompted.filter((each) => rewords(wordsOf(each, past), words));
  return reworded.length >= 2 ? reworded.slice(-2) : [];
}

/** Stays quiet on stock phrases; reports that differ in their numbers. */
export const repeatedReply: Motif = {
  name: "repeated-reply",
  description: "Sends the same message again and again, instead of moving on",
  severity: "error",
  advice: "End the loop, or hand over to a person, when a message repeats; give the agent a way to stop.",
  detect(step, past) {
    if (!isMessage(step)) return false;
    const steps = copiesOf(step, past).map(({ index }) => `step ${index}`);
    return steps.length > 0 && `says the same as ${steps.join(" and ")}: ${quote(step.text)}`;
  },
  expect: (step, past) => !isMessage(step) || copiesOf(step, past).length === 0,
};
