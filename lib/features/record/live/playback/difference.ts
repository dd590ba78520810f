import { isObject } from "../../../../model/json.ts";
import type { Volatile } from "./volatile.ts";

/** Fields that label a request for the provider's own records, and do not reach the model. */
const LABELS = /^(?:user|metadata|client_metadata|prompt_cache_key|safety_identifier)(?:$|[.[])/;

/** Two values that differ in more than their dates and ids. Each is absent where its side has no such field. */
export interface Mismatch {
  path: string;
  recorded: unknown;
  live: unknown;
  /** For two texts, where they part. */
  at?: [recorded: number, live: number];
}

export interface Difference {
  /** How many dates, ids and labels differ. */
  loose: number;
  /** With none, the two requests ask the same. */
  mismatches: Mismatch[];
}

/** A number may be a Unix time. */
function isPrintable(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number";
}

/** It stops looking at `most` mismatches. */
export function differenceOf(recorded: unknown, live: unknown, volatile: Volatile, most: number): Difference {
  const difference: Difference = { loose: 0, mismatches: [] };
  const walk = (recorded: unknown, live: unknown, path: string): void => {
    if (recorded === live || difference.mismatches.length >= most) return;
    if (Array.isArray(recorded) && Array.isArray(live)) {
      for (let index = 0; index < Math.max(recorded.length, live.length); index++) {
        walk(recorded[index], live[index], `${path}[${index}]`);
      }
    } else if (isObject(recorded) && isObject(live)) {
      for (const key of Object.keys({ ...recorded, ...live })) {
        walk(recorded[key], live[key], path ? `${path}.${key}` : key);
      }
    } else if (LABELS.test(path)) difference.loose++;
    // A date in a model's name is its version, so it must match.
    else if (isPrintable(recorded) && typeof live === typeof recorded && path !== "model") {
      const result = volatile.compare(String(recorded), String(live));
      if ("loose" in result) difference.loose += result.loose;
      else difference.mismatches.push({ path, recorded, live, at: result.at });
    } else difference.mismatches.push({ path, recorded, live });
  };
  walk(recorded, live, "");
  return difference;
}
