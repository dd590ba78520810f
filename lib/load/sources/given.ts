// From whatever a caller passes as runs to selections and loaded runs.

import { HindcastError } from "../../model/error.ts";
import { asArray, asObject, asString } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { ownId } from "../../model/run_name.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { isRemote, type RunRef } from "../../store/run_refs.ts";
import { contentOfBytes } from "../content.ts";
import { withFailures } from "../failures.ts";
import { isKey } from "../identity.ts";
import { inputOfContent, inputOfData } from "../input.ts";
import { located } from "./paths.ts";
import { resolveSources } from "./resolve.ts";
import { type Selection, singleInput, type SourceOptions } from "./selection.ts";

/** Runs that a feature has read of in the store. */
export class StoredRefs {
  constructor(readonly refs: RunRef[]) {}
}

function isName(value: unknown): value is string | URL {
  return typeof value === "string" || value instanceof URL;
}

/** A row of a list or of a query, a scanned run, a hit, or anything else that cites a run. */
export function refIn(value: unknown, options: SourceOptions = {}): RunRef | undefined {
  const { id, trajectory = id, key, source, fingerprint, messages } = asObject(value);
  // A result that was saved in format version 1 has an empty key.
  const isCited = typeof key === "string" && (key ? isKey(key) : typeof trajectory === "string");
  if (!isCited || isTrajectory(value) || Array.isArray(messages)) return undefined;
  const named = { id: asString(trajectory) ?? key, source: asString(source) };
  return {
    source: named.source && !isRemote(named.source) ? located(named.source, options) : named.source,
    id: ownId(named),
    key: key.replace(/~\d+$/, "") || undefined,
    fingerprint: asString(fingerprint),
  };
}

/** The rows by which a result, such as a list, a scan or a query, names runs. */
function rowsIn(value: unknown): unknown[] | undefined {
  if (isTrajectory(value)) return undefined;
  const { kind, list, matches, runs = asObject(list).runs ?? matches, rows = runs } = asObject(value);
  if (typeof kind !== "string" || !Array.isArray(rows)) return undefined;
  if (rows.every((row) => isTrajectory(row) || refIn(row))) return rows;
  if (kind === "query") {
    throw new HindcastError("The query's rows name no runs. Select their key and source.");
  }
}

/** A list of messages or records is one log; a list of names, runs or lists is many. */
function isMany(value: object): value is Iterable<unknown> | AsyncIterable<unknown> {
  if (!Array.isArray(value)) return Symbol.iterator in value || Symbol.asyncIterator in value;
  const [first] = value;
  return value.length === 0 || isName(first) || isTrajectory(first) || Array.isArray(first) ||
    first instanceof Uint8Array || first instanceof StoredRefs || Boolean(refIn(first) ?? rowsIn(first));
}

export async function* resolveGiven(
  given: unknown,
  options: SourceOptions,
  skipped: Skipped[],
): AsyncGenerator<Selection | Trajectory> {
  const list = Array.isArray(given) && given.length ? given : [given];
  const rows = rowsIn(given);
  if (list.every(isName)) yield* await resolveSources(list.map(String), options, skipped);
  else if (given instanceof StoredRefs) yield { name: "The store", refs: given.refs };
  else if (isTrajectory(given)) yield withFailures(given);
  else if (rows) yield* resolveGiven(rows, options, skipped);
  else if (list.every((row) => refIn(row))) {
    yield {
      name: "The result",
      refs: list.map((row) => refIn(row, options)!),
      mustExist: true,
    };
  } else if (given instanceof Promise) yield* resolveGiven(await given, options, skipped);
  else if (given instanceof Uint8Array) {
    yield singleInput("the data", false, async () => inputOfContent("data", await contentOfBytes(given)));
  } else if (typeof given !== "object" || given === null) {
    throw new HindcastError(`Expected runs, a path or messages, but got ${String(given)}.`);
  } else if (isMany(given)) {
    for await (const item of given) yield* resolveGiven(item, options, skipped);
    for (const row of "skipped" in given ? asArray(given.skipped) : []) skipped.push(row as Skipped);
  } else yield singleInput("the data", false, () => inputOfData(given));
}
