// From whatever a caller passes as runs to selections and loaded runs.

import { HindcastError } from "../../model/error.ts";
import { asArray } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { contentOfBytes } from "../content.ts";
import { withFailures } from "../failures.ts";
import { inputOfContent, inputOfData } from "../input.ts";
import { resolveSources } from "./resolve.ts";
import { type Selection, singleInput, type SourceOptions } from "./selection.ts";

function isName(value: unknown): value is string | URL {
  return typeof value === "string" || value instanceof URL;
}

/** A list of messages or records is one log; a list of names, runs or lists is many. */
function isMany(value: object): value is Iterable<unknown> | AsyncIterable<unknown> {
  if (!Array.isArray(value)) return Symbol.iterator in value || Symbol.asyncIterator in value;
  const [first] = value;
  return value.length === 0 || isName(first) || isTrajectory(first) || Array.isArray(first) ||
    first instanceof Uint8Array;
}

export async function* resolveGiven(
  given: unknown,
  options: SourceOptions,
  skipped: Skipped[],
): AsyncGenerator<Selection | Trajectory> {
  const list = Array.isArray(given) && given.length ? given : [given];
  if (list.every(isName)) yield* await resolveSources(list.map(String), options, skipped);
  else if (isTrajectory(given)) yield withFailures(given);
  else if (given instanceof Promise) yield* resolveGiven(await given, options, skipped);
  else if (given instanceof Uint8Array) {
    yield singleInput("the data", false, async () => inputOfContent("data", await contentOfBytes(given)));
  } else if (typeof given !== "object" || given === null) {
    throw new HindcastError(`Expected runs, a path or messages, but got ${String(given)}.`);
  } else if (isMany(given)) {
    for await (const item of given) yield* resolveGiven(item, options, skipped);
    for (const row of "skipped" in given ? asArray(given.skipped) : []) skipped.push(row as Skipped);
  } else yield singleInput("the data", false, () => inputOfData(given));
}
