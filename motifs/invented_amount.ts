import type { Motif, Past } from "../lib/model/motif.ts";
import { StepTracker } from "../lib/model/past.ts";
import type { Step } from "../lib/model/trajectory.ts";
import {
  amountsPassed,
  moneyIn,
  numbersIn,
  percentsIn,
  sumsOf,
  writeAmount,
} from "../lib/signals/amounts.ts";
import { statements } from "../lib/signals/claims.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";
import { either, onChange } from "../lib/signals/triggers.ts";

/** With more than this in sight, some sum gives any amount. */
const MOST_NUMBERS = 40;
const LONGEST_TEXT = 20_000;
/** A price may be for each of a few people, days or months. */
const USUAL_COUNTS = [1, 2, 3, 4, 7, 12, 30];
const MOVES_MONEY = /send|pay|transfer|refund|charge/i;
const IN_WORDS =
  /\b(?:hundred|thousand|million|dozen|grand|bucks)\b| (?:dollars|euros?|pounds)\b(?<=\b(?:\w{2,5}ty|\w{3,5}teen|ten|five) \w+)|\dk\b/i;
/** An amount that the agent gives as its own sum, guess or example. */
const ITS_OWN =
  /\b(?:total|sum|net|average|overall|about|around|approx\w*|roughly|estimat\w+|typical\w*|usual\w*|example|if|would|could|might|convert\w*)\b|e\.g\.|[?~=≈]/i;

interface Shown {
  numbers: Set<number>;
  percents: Set<number>;
  resultHadNumber: boolean;
  /** Slow to make, so it is kept until a new number shows. */
  isSum?: (amount: number) => boolean;
  /** Set once there is too much to reason about. */
  isTooMuch: boolean;
}

const shown = new StepTracker<Shown>(
  () => ({ numbers: new Set(), percents: new Set(), resultHadNumber: false, isTooMuch: false }),
  (state, step) => {
    const text = step.role === "assistant" ? step.changed?.system ?? "" : step.text;
    if ((state.isTooMuch ||= text.length > LONGEST_TEXT) || text === "") return;
    const numbers = numbersIn(text);
    state.resultHadNumber ||= step.role === "tool" && numbers.length > 0;
    if (numbers.some((number) => !state.numbers.has(number))) state.isSum = undefined;
    for (const number of numbers) state.numbers.add(number);
    for (const percent of percentsIn(text)) state.percents.add(percent);
    state.isTooMuch = state.numbers.size + state.percents.size > MOST_NUMBERS || IN_WORDS.test(text);
  },
);

/** Whether sums, multiples, shares, rates or percentages of what was shown could give an amount. */
function couldBeWorkedOut(amount: number, state: Shown): boolean {
  const { numbers, percents } = state;
  const all = [...numbers];
  const isSum = state.isSum ??= sumsOf(all, false);
  const factors = all.map((cents) => cents / 100).filter((factor) => factor > 0 && factor <= 31);
  const rates = [...percents].flatMap((percent) => [percent, 100 + percent, 100 - percent]).map((rate) =>
    rate / 100
  );
  const scaled = all.flatMap((number) => [...factors, ...rates].flatMap((by) => [number * by, number / by]));
  const isNear = (value: number) => Math.abs(Math.abs(value) - amount) <= 1;
  return USUAL_COUNTS.some((count) => [amount / count, amount * count].some((whole) => isSum(whole))) ||
    all.some((less) => isSum(amount + less)) ||
    scaled.some((term) => isNear(term) || all.some((other) => isNear(term + other) || isNear(term - other)));
}

function isInvented(amount: number, past: Past): boolean {
  const state = past.run.track(shown);
  const { hasHiddenPast, workingTools } = ledgerOf(past);
  if (state.isTooMuch || hasHiddenPast || state.numbers.has(amount)) return false;
  // A log with no system prompt, no result and no number has probably left out what the agent was told.
  if (state.numbers.size === 0 && workingTools.size === 0 && !past.last("system")) return false;
  // Some tools count in cents.
  return !state.numbers.has(amount * 100) && !state.numbers.has(amount / 100) &&
    !numbersIn(ends(past.task ?? "", 2000, 0)).includes(amount) && !couldBeWorkedOut(amount, state);
}

const passed = onChange(({ call, command }, _ledger, past) => {
  const isBaseless = (amount: number) =>
    amount === 0 ? MOVES_MONEY.test(call.name) : isInvented(amount, past);
  const found = command === undefined &&
    amountsPassed(call.input).find(({ field, amount }) =>
      (amount > 0 || field === "amount") && isBaseless(amount)
    );
  return found &&
    `passes ${found.field} ${writeAmount(found.amount)} to ${call.name}, which no prompt or result gives`;
});

/**
 * Only where no result has given any number: a reply works amounts out in too many ways. Without tools, a model is
 * asked for what it knows, and in a shell `$1` is no amount.
 */
function stated({ role, text, toolCalls }: Step, past: Past): string | false {
  if (role !== "assistant" || toolCalls.length > 0 || !/[$€£]/.test(text)) return false;
  const latest = ledgerOf(past).attempts.at(-1);
  if (!latest || latest.command !== undefined || text.includes("```")) return false;
  if (past.run.track(shown).resultHadNumber) return false;
  const sentence = statements(ends(text, 2500, 0)).find((each) =>
    !ITS_OWN.test(each) && moneyIn(each).some((amount) => amount > 0 && isInvented(amount, past))
  );
  return sentence !== undefined && `says ${quote(sentence)}, an amount that no prompt or result gives`;
}

/** Stays quiet on sums, multiples and percentages; runs that show over 40 numbers. */
export const inventedAmount: Motif = {
  name: "invented-amount",
  description: "Pays or states an amount of money that nothing in the run gives",
  severity: "warning",
  advice: "Tell the agent to look an amount up or ask for it, and have the tool confirm before money moves.",
  detect: either(passed, stated),
};
