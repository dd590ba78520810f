// Checks on a user's motif or fix. They use no schema, because the child process cannot load packages.

import { HindcastError } from "../model/error.ts";
import { isObject, type JsonObject } from "../model/json.ts";

/** Checks for an object with a name, whose other fields are absent or have the given `typeof`. */
export function checkFields(value: unknown, kind: string, types: Record<string, string>): JsonObject {
  if (!isObject(value)) {
    throw new HindcastError(
      `A ${kind} must be an object, not ${Array.isArray(value) ? "a list" : typeof value}.`,
    );
  }
  if (typeof value.name !== "string" || !value.name) throw new HindcastError(`A ${kind} needs a name.`);
  for (const [field, type] of Object.entries(types)) {
    if (value[field] === undefined || String(typeof value[field]) === type) continue;
    throw new HindcastError(`The ${field} of ${kind} ${value.name} must be a ${type}.`);
  }
  return value;
}

/** A promise is truthy, so an async test would otherwise pass at every step. */
export function synchronous<Answer>(answer: Answer, method: string): Answer {
  if (!(answer instanceof Promise)) return answer;
  answer.catch(() => {});
  throw new TypeError(`${method} must not be async`);
}
