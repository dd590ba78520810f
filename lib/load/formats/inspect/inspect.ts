import { HindcastError } from "../../../model/error.ts";
import { asArray, asObject, asObjects, isObject, type JsonObject } from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { byNumberInName } from "../../beside.ts";
import { eachRun, withWarnings } from "../../each_run.ts";
import type { Format, Input, ReadOptions } from "../../format.ts";
import { parseJson } from "../../json_text.ts";
import { openZip } from "./zip.ts";
import { inRanges, readSample } from "./sample.ts";

const FIRST_MEMBER = /^(_journal\/|samples\/|(header|summaries|reductions)\.json)/;

export const inspect: Format = {
  detect: (input) => isArchive(input) || input.head.some((value) => isLog(value) || isSample(value)),
  read(input, options) {
    if (isArchive(input)) return readArchive(input, options);
    return eachRun(input, ({ value }) => {
      if (isSample(value)) return [readSample(value, {}, options)];
      if (isLog(value)) {
        return asObjects(value.samples).values().map((sample) => readSample(sample, evalOf(value), options));
      }
    });
  },
};

function isLog(value: unknown): value is JsonObject {
  return isObject(value) && "task" in asObject(value.eval) && ("status" in value || "plan" in value);
}

function isSample(value: unknown): value is JsonObject {
  return isObject(value) && "epoch" in value && "target" in value && Array.isArray(value.messages);
}

/** An archive's first member is named in its first bytes. */
function isArchive({ opening }: Input): boolean {
  return opening.startsWith("PK\x03\x04") && FIRST_MEMBER.test(opening.slice(30));
}

function evalOf(log: unknown): JsonObject {
  return asObject(asObject(log).eval);
}

function readArchive(input: Input, options: ReadOptions): Iterable<Trajectory> {
  const warnings: string[] = [];
  const members = openZip(input.bytes, (message) => warnings.push(message));
  const read = (name: string): unknown => {
    try {
      const bytes = members.get(name)?.();
      return bytes && parseJson(new TextDecoder().decode(bytes));
    } catch (error) {
      const problem = error instanceof HindcastError ? error.message : "not valid JSON";
      warnings.push(`${name}: ${problem}; skipped`);
    }
  };
  const evaluation = evalOf(read("_journal/start.json") ?? read("header.json"));
  const bySample = Map.groupBy(members.keys(), (name) => name.match(/^samples\/.*_epoch_\d+/)?.[0]);
  bySample.delete(undefined);
  const runs = bySample.entries().flatMap(([prefix, names]) => {
    const sample = members.has(`${prefix}.json`)
      ? read(`${prefix}.json`)
      : joinChunks(`${prefix}/`, names, read);
    return isObject(sample) ? [readSample(sample, evaluation, options)] : [];
  });
  return withWarnings(runs, warnings);
}

/** A large sample can be a folder of lists, each cut into files that are named by their first index. */
function joinChunks(
  folder: string,
  names: string[],
  read: (name: string) => unknown,
): JsonObject | undefined {
  const list = (kind: string) =>
    names.filter((name) => name.startsWith(`${folder}${kind}/`) && /\/\d+\.json$/.test(name))
      .sort(byNumberInName)
      .flatMap((name) => asArray(read(name)));
  const shell = read(`${folder}sample.json`);
  if (!isObject(shell)) return;
  const pool = list("messages");
  const messages = inRanges(pool, shell.message_refs);
  const [events, attachments] = [list("events"), { ...list("attachments") }];
  return { ...shell, messages, message_pool: pool, events, attachments };
}
