// What replays paid for: `samples/<id>.jsonl` as the samples arrive, and at the end the result, in
// `replays/<id>.json` or `experiments/<id>.json`.

import { statSync } from "node:fs";
import { join } from "node:path";
import { HindcastError } from "../model/error.ts";
import { asObject, type JsonObject, parseIfJson } from "../model/json.ts";
import { appendRecords, namesInFolder, readTextIfExists, writeAtomically } from "./files.ts";
import { ensureFolder } from "./project.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 2;
const SAMPLE_VERSION = 1;
/** The lists without which a result cannot be shown. */
const LISTS = { experiment: ["fixes", "steps", "notes"], replay: ["samples", "notes"] };

export type SavedKind = keyof typeof LISTS;

/** Gives the file's path. */
export function appendSample(store: string, id: string, sample: object): string {
  const path = join(ensureFolder(store, "samples"), `${id}.jsonl`);
  appendRecords(path, [{ version: SAMPLE_VERSION, ...sample }]);
  return path;
}

/** A reply is saved as it arrives, so its grade follows in a file beside it. */
export function appendGrade(store: string, id: string, grade: object): void {
  appendSample(store, `${id}.grades`, grade);
}

/** Each sample with its grade, if it has one, and how many lines were not samples. */
export function readSamples(store: string, id: string): { samples: JsonObject[]; damaged: number } {
  const [records, grades] = [id, `${id}.grades`].map((name) =>
    (readTextIfExists(join(store, "samples", `${name}.jsonl`)) ?? "").split("\n").filter((line) =>
      line.trim()
    )
      .map((line) => asObject(parseIfJson(line)))
  );
  const gradeOf = new Map(grades.map(({ sample, grade }) => [sample, grade]));
  const samples = records.filter(({ reply }) => Array.isArray(asObject(reply).toolCalls))
    .map((record) => ({ ...record, grade: gradeOf.get(record.sample) }));
  return { samples, damaged: records.length - samples.length };
}

export function writeResult(store: string, id: string, result: { kind: SavedKind }): void {
  const path = join(ensureFolder(store, `${result.kind}s`), `${id}.json`);
  writeAtomically(path, JSON.stringify({ version: VERSION, [result.kind]: result }));
}

/** The newest first. */
export function resultIds(store: string, kind: SavedKind): string[] {
  const folder = join(store, `${kind}s`);
  const names = namesInFolder(folder).filter((name) => name.endsWith(".json"));
  return names.map((name) => ({ name, time: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time).map(({ name }) => name.slice(0, -".json".length));
}

/** The id of a saved result, from its start or as `last`. */
export function resultId(store: string, kind: SavedKind, id: string): string {
  const ids = resultIds(store, kind);
  const found = id === "last" ? ids.slice(0, 1) : ids.filter((other) => other.startsWith(id));
  if (found.length === 1) return found[0];
  const problem = found.length ? `Several saved ${kind}s start with` : `There is no saved ${kind}`;
  throw new HindcastError(`${problem} "${id}". See them with: hindcast ${kind} --list`);
}

export function readResult(store: string, kind: SavedKind, id: string): JsonObject {
  const path = join(store, `${kind}s`, `${id}.json`);
  const record = asObject(parseIfJson(readTextIfExists(path)));
  checkVersion(record, VERSION, path);
  const result = asObject(record[kind]);
  if (LISTS[kind].every((list) => Array.isArray(result[list]))) return result;
  throw new HindcastError(`${path} is not a saved ${kind}, or is damaged.`);
}
