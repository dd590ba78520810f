// Amounts of money, in whole cents.

import { isObject } from "../model/json.ts";
import { countBelow } from "../stats/bisect.ts";

const NUMBER =
  /(?<![\w.,]|\d[-:/])\d{1,3}(?:,\d{3}){1,3}(?:\.\d+)?(?!\d)|(?<![\w.]|\d[-:/])\d{1,9}(?:\.\d+)?(?![-:/]?\d)/g;
const MONEY = /[$€£][  ]?(\d{1,3}(?:,\d{3}){1,3}(?:\.\d\d?)?|\d{1,9}(?:\.\d\d?)?)(?![.,]?\d|[kKmMbB]\b)/g;
const MONEY_NAME = "amount|price|total|cost|fee|fare|refund|charge|balance|difference";
const MONEY_FIELD = new RegExp(`(?:^|_)(?:${MONEY_NAME})$`, "i");
const LABELLED = new RegExp(
  `(${MONEY_NAME})(?<=\\b(?:\\w{0,30}_)?(?:${MONEY_NAME}))["']?[:=] ?["']?[-$€£]{0,2}(\\d{1,9}(?:\\.\\d+)?)`,
  "gi",
);
/** So many sums reach nearly every amount, so they prove nothing. */
const MOST_SUMS = 20_000;
const MOST_PARTS = 60;

function cents(number: string): number {
  return Math.round(Number(number.includes(",") ? number.replaceAll(",", "") : number) * 100);
}

export function writeAmount(amount: number): string {
  return (amount / 100).toFixed(amount % 100 ? 2 : 0);
}

/** Every number of a text, but for those in dates, times and ids. */
export function numbersIn(text: string): number[] {
  return (text.match(NUMBER) ?? []).map(cents);
}

export function percentsIn(text: string): number[] {
  if (!text.includes("%") && !text.includes("cent")) return [];
  return (text.match(/(?<![\d.])\d{1,3}(?:\.\d+)?(?= ?(?:%|per ?cent))/g) ?? []).map(Number);
}

/** The amounts that prose writes with a currency's sign. */
export function moneyIn(text: string): number[] {
  return Array.from(text.matchAll(MONEY), ([, number]) => cents(number));
}

/** The amounts that a result gives under names such as `amount` and `price`. */
export function labelledAmounts(text: string): { isPrice: boolean; amount: number }[] {
  return Array.from(
    text.matchAll(LABELLED),
    ([, label, number]) => ({ isPrice: /price/i.test(label), amount: cents(number) }),
  );
}

/** The amounts among a call's arguments. */
export function amountsPassed(value: unknown, field = "", depth = 0): { field: string; amount: number }[] {
  if (depth > 3) return [];
  if (Array.isArray(value)) {
    return value.slice(0, 20).flatMap((item) => amountsPassed(item, field, depth + 1));
  }
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, item]) => amountsPassed(item, name, depth + 1));
  }
  return MONEY_FIELD.test(field) && /^\d{1,9}(?:\.\d+)?$/.test(String(value))
    ? [{ field, amount: cents(String(value)) }]
    : [];
}

/**
 * A test of whether adding some of the parts, and with `subtracts` taking others away, gives an amount. It always
 * holds if there are too many sums to tell.
 */
export function sumsOf(parts: readonly number[], subtracts: boolean): (amount: number) => boolean {
  let sums = [0];
  for (const part of parts.slice(0, MOST_PARTS)) {
    const withPart = union(sums, sums, part);
    sums = subtracts ? union(withPart, sums, -part) : withPart;
    if (sums.length > MOST_SUMS) return () => true;
  }
  return (amount) => parts.length > MOST_PARTS || sums[countBelow(sums, amount)] === amount;
}

/** The numbers of two ascending lists, in order and each once, with `shift` added to those of the second. */
function union(first: number[], second: number[], shift: number): number[] {
  const both = [];
  for (let i = 0, j = 0; i < first.length || j < second.length;) {
    const a = i < first.length ? first[i] : Infinity;
    const b = j < second.length ? second[j] + shift : Infinity;
    both.push(Math.min(a, b));
    if (a <= b) i++;
    if (b <= a) j++;
  }
  return both;
}
