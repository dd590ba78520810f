// `.hindcast/labels.jsonl`: outcomes and task ids that the user gave to runs. It is append-only; the last word wins.

import { join } from "node:path";
import { HindcastError } from "../model/error.ts";
import { asNumber, asObject, asString, isObject, parseIfJson, withoutUndefined } from "../model/json.ts";
import type { Outcome } from "../model/trajectory.ts";
import { appendRecords, readTextIfExists } from "./files.ts";
import { ensureFolder } from "./project.ts";
import { fromStored, isRunRef, type RunRef, toStored } from "./run_refs.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 2;
export const LABELS_FILE = "labels.jsonl";

/** One that sets nothing removes the run's label. */
export interface Label {
  outcome?: Outcome;
  taskId?: string;
}

export interface SavedLabel extends RunRef {
  label: Label;
}

export function saveLabels(store: string, labels: SavedLabel[]): void {
  const records = labels.map(({ label: { outcome, taskId }, ...run }) => ({
    version: VERSION,
    ...toStored(store, run),
    ...outcome,
    taskId,
  }));
  appendRecords(join(ensureFolder(store), LABELS_FILE), records);
}

/** Oldest first. With `words`, a plain label that holds none of them is not parsed. */
export function readLabels(store: string, words?: string[]): SavedLabel[] {
  const path = join(store, LABELS_FILE);
  const mayMatter = (line: string) =>
    !words || !/^\{"version":[12],[^\\]*$/.test(line) || words.some((word) => line.includes(word));
  return (readTextIfExists(path)?.split("\n") ?? []).flatMap((line, index) => {
    // A torn line is a label whose command never finished.
    if (!line.trimEnd().endsWith("}") || !mayMatter(line)) return [];
    const { version, success, reward, reason, scores, taskId, ...run } = asObject(parseIfJson(line.trim()));
    checkVersion({ version }, VERSION, path);
    if (!isRunRef(run) || run.source === undefined || typeof (success ?? false) !== "boolean") {
      throw new HindcastError(`${path}:${index + 1}: not a label; mend or delete the line.`);
    }
    const outcome = typeof success === "boolean"
      ? withoutUndefined({
        success,
        reward: asNumber(reward),
        reason: asString(reason),
        scores: isObject(scores) ? scores as Outcome["scores"] : undefined,
      })
      : undefined;
    return { ...fromStored(store, run), label: withoutUndefined({ outcome, taskId: asString(taskId) }) };
  });
}
