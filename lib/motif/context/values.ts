// Values from arguments and results, in a form in which equal ones are equal.

import { digestOf } from "../../model/digest.ts";
import { isObject } from "../../model/json.ts";

/** A longer value is prose or code, which two runs never spell alike. */
const LONGEST_VALUE = 200;
const MOST_LEAVES = 100;
const DIGEST_LENGTH = 10;
const NUMBER = /^[$€£¥]?-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,13})(?:\.\d+)?$/;

/** `"$1,200.50"` and `1200.5` are one value, and so are `"Paris "` and `"paris"`. */
export function plainValue(value: unknown): string {
  const text = String(value).trim();
  return NUMBER.test(text) ? String(Number(text.replace(/[^\d.-]/g, ""))) : text.toLowerCase();
}

/** What a saved motif holds in place of a run's value. */
export function valueDigest(plain: string): string {
  return `#${digestOf(plain, DIGEST_LENGTH)}`;
}

/** The short values in a call's input, by their paths without list positions, such as `payments.id`. */
export function leavesOf(input: unknown): Map<string, string[]> {
  const leaves = new Map<string, string[]>();
  let room = MOST_LEAVES;
  const visit = (value: unknown, path: string): void => {
    if (value === null || value === undefined || value === "" || room-- <= 0) return;
    if (Array.isArray(value)) return value.forEach((item) => visit(item, path));
    if (isObject(value)) {
      for (const name in value) visit(value[name], path ? `${path}.${name}` : name);
    } else if (String(value).length <= LONGEST_VALUE) {
      leaves.set(path || "input", [...leaves.get(path || "input") ?? [], String(value)]);
    }
  };
  visit(input, "");
  return leaves;
}

/** Whether a value could name one thing: `W4082`, `#1234` or `mia_li_3668`, but not `economy` or a date. */
export function isIdentifier(value: string): boolean {
  return /^[\w#@.-]{3,64}$/.test(value) && /\d|^[A-Z]{5,}$/.test(value) &&
    !/^\d{4}-\d\d-\d\d|^\d+\.\d+$/.test(value);
}

/** A number, or a date as its time, so that values can be put in order. */
export function magnitudeOf(value: string | number): number {
  if (typeof value === "number") return value;
  if (/^\d{4}-\d\d-\d\d/.test(value)) return Date.parse(value.slice(0, 10));
  return value ? Number(value) : NaN;
}
