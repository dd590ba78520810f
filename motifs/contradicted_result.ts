import type { Motif } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { labelledAmounts, moneyIn, numbersIn, sumsOf, writeAmount } from "../lib/signals/amounts.ts";
import { isAsserted, sentences, statements } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";
import type { Attempt, Ledger } from "../lib/signals/types.ts";

const MOVED =
  /\b(?:charged|refunded|paid|billed|debited|credited|sent|transferred|processed|issued|applied)\b/i;
/** These may as well label an offer, so they count only straight after the call. */
const PAYMENT = /\b(?:refund|additional (?:cost|charge|amount))\b/i;
/** Such an amount is a part, a price or a plan, and not what was moved. */
const NOT_THE_PAYMENT =
  /\b(?:per|each|balance|remaining|original(?! (?:payment|form|method))(?:ly)?|previous(?:ly)?|if|would|could|need|instead|you(?:'ll| will) be charged)\b|\?/i;
const BALANCE = /\b(?:your|the|current|account) balance (?:\w{1,9} ){0,3}is\b/i;

const STATES =
  "pending|processed|shipped|delivered|cancell?ed|delayed|landed|on time|active|suspended|overdue";
const STATE_GIVEN = new RegExp(`^(${STATES}|available|flying)$|["']?status["']?: ?["']?(${STATES})\\b`, "i");
const STATE_SAID = new RegExp(
  `\\b(?:is|was|has been) (?:currently |indeed |already |now |marked as )?\\W{0,3}(${STATES})\\b`,
  "i",
);
const ID = /\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,20}\b/g;

function partRead({ text }: Step): string {
  return ends(text, 6000, 2000);
}

function receiptOf({ kind, command, result, failure }: Attempt): Step[] {
  return kind === "write" && command === undefined && result && failure === undefined ? [result] : [];
}

/** The sentences that name one amount. */
function amountsSaid(words: string): { sentence: string; amount: number }[] {
  return statements(words).flatMap((sentence) => {
    const [amount, other] = moneyIn(sentence);
    return amount && other === undefined ? [{ sentence, amount }] : [];
  });
}

function wrongPayment(words: string, turn: Attempt[], ledger: Ledger): string | undefined {
  const [receipt] = turn.flatMap(receiptOf);
  const paid = receipt && labelledAmounts(partRead(receipt)).filter(({ isPrice }) => !isPrice);
  if (!paid?.length || moneyIn(words).includes(paid.at(-1)!.amount)) return undefined;
  const figures = [...new Set(ledger.recent().flatMap(receiptOf).map(partRead))].flatMap(labelledAmounts);
  const partsOf = (prices: boolean) =>
    figures.filter(({ isPrice }) => isPrice === prices).map(({ amount }) => amount);
  const isShown = (amount: number) =>
    turn.some(({ result }) => result && numbersIn(partRead(result)).includes(amount));
  const wrong = amountsSaid(words).find(({ sentence, amount }) =>
    (MOVED.test(sentence) || (turn[0].result === receipt && PAYMENT.test(sentence))) &&
    !NOT_THE_PAYMENT.test(sentence) && !isShown(amount) &&
    !sumsOf(partsOf(false), true)(amount) && !sumsOf(partsOf(true), false)(amount)
  );
  const given = paid.slice(-3).map(({ amount }) => writeAmount(amount)).join(", ");
  return wrong && `says ${quote(wrong.sentence)}, but the amounts at step ${receipt.index} are ${given}`;
}

function wrongBalance(words: string, [latest]: Attempt[]): string | undefined {
  const result = latest && /balance/i.test(latest.call.name) && latest.failure === undefined && latest.result;
  const [given, other] = result ? numbersIn(partRead(result)) : [];
  if (!result || given === undefined || other !== undefined || numbersIn(words).includes(given)) {
    return undefined;
  }
  // Some tools count in cents, and a reply may round.
  const wrong = amountsSaid(words).find(({ sentence, amount }) =>
    isAsserted(sentence, BALANCE) && Math.abs(amount - given) >= 100 && amount * 100 !== given
  );
  return wrong && `says ${quote(wrong.sentence)}, but step ${result.index} gives ${writeAmount(given)}`;
}

function wrongState(words: string, ledger: Ledger): string | undefined {
  for (const sentence of sentences(words).filter((each) => isAsserted(each, STATE_SAID))) {
    const [id, other] = sentence.match(ID) ?? [];
    const { result, kind } = id && !other && ledger.recent().find(({ key }) => key.includes(id)) || {};
    if (!result || kind !== "read") continue;
    const text = partRead(result).trim();
    const given = STATE_GIVEN.exec(text)?.slice(1).find(Boolean);
    // Its first letters cover both spellings of "cancelled".
    const said = STATE_SAID.exec(sentence)![1].slice(0, 6).toLowerCase();
    const isImplied = /^(?:proces|shippe)/.test(said) && /shipped|delivered/i.test(given ?? "");
    if (
      given && !isImplied && !text.toLowerCase().includes(said) && !(said === "on tim" && given !== "delayed")
    ) {
      return `says ${quote(sentence)}, but step ${result.index} gives ${quote(given)}`;
    }
  }
}

/** Stays quiet on sums of the result's amounts; prices for each item; offers to the user. */
export const contradictedResult: Motif = {
  name: "contradicted-result",
  description: "Tells the user an amount or a state that differs from what the tool returned",
  severity: "warning",
  advice:
    "Tell the agent to quote amounts and states from the tool's result, and have the tool say what it charged.",
  detect(step, past) {
    if (step.role !== "assistant" || step.toolCalls.length > 0) return false;
    const ledger = ledgerOf(past);
    const words = ledger.attempts.length > 0 && closingWords(step, ledger);
    if (!words) return false;
    const turn = ledger.recent().filter((attempt) => attempt.step.index > ledger.userSpokeAt);
    const text = ends(words, 2500, 1000);
    return wrongPayment(text, turn, ledger) ?? wrongBalance(text, turn) ?? wrongState(text, ledger) ?? false;
  },
};
