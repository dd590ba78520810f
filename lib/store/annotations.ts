import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { asObject, parseIfJson, withoutUndefined } from "../model/json.ts";
import type { StepRef } from "../model/trajectory.ts";
import { appendRecords, namesInFolder, readTextIfExists } from "./files.ts";
import { ensureFolder } from "./project.ts";
import { fromStored, isRemote, isRunRef, type RunRef } from "./run_refs.ts";
import { isName, userFolder } from "./user_files.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 2;
export const ANNOTATIONS_FILE = "annotations.jsonl";
/** Takes the place of a motif's name, for a mistake that no motif describes yet. */
export const PLAIN_MISTAKE = "mistake";

/** A judgement of whether a motif should fire on a step. It holds none of the run's text. */
export interface Annotation {
  /** A hash of the step, which notices when it has moved or changed. */
  digest: string;
  /** Whether the motif should fire. */
  hit: boolean;
  /** Why. */
  note?: string;
  /** When it was made, in ISO form. */
  at: string;
}

/** An annotation that was saved or removed. */
export interface Annotated extends Annotation, StepRef {
  /** Names the result's view. */
  kind: "annotation";
  /** The motif's name. */
  motif: string;
  /** The file that holds the motif's annotations. */
  path: string;
  /** Set if it was removed. */
  removed?: boolean;
}

export interface SavedAnnotation extends Annotation, RunRef {
  step: number;
  /** The step's time, which tells it from equal steps when a sub-agent's come before it. */
  stepTime?: number;
  /** A digest of the run's task. */
  task?: string;
  /** A later record with this set takes an annotation back. */
  removed?: boolean;
}

/** Annotations are committed, so a path is always relative. A recorded run is found without one. */
function portable(source: string | undefined, store: string): string | undefined {
  if (source === undefined || isRemote(source)) return source;
  return resolve(source).startsWith(store + sep)
    ? undefined
    : relative(dirname(store), source).replaceAll(sep, "/");
}

/** Gives the file's path. */
export function appendAnnotations(store: string, motif: string, annotations: SavedAnnotation[]): string {
  const path = join(userFolder(store, "motif", motif), ANNOTATIONS_FILE);
  ensureFolder(store, "motifs", motif);
  const records = annotations.map(({ id, ...fields }) => (
    { version: VERSION, trajectory: id, ...fields, source: portable(fields.source, store) }
  ));
  appendRecords(path, records, 0o644);
  return path;
}

/** The latest annotation of each step, and a warning for each line that is not one. */
export function readAnnotations(
  store: string,
  motif: string,
): { annotations: SavedAnnotation[]; warnings: string[] } {
  const path = join(userFolder(store, "motif", motif), ANNOTATIONS_FILE);
  const latest = new Map<string, SavedAnnotation>();
  const warnings: string[] = [];
  for (const [index, line] of (readTextIfExists(path) ?? "").split("\n").entries()) {
    if (!line.trim()) continue;
    const { version, trajectory: id, ...fields } = asObject(parseIfJson(line));
    checkVersion({ version }, VERSION, `${path}:${index + 1}`);
    const { key, source, fingerprint, step, digest, hit, removed } = fields;
    const saved = withoutUndefined({ id, ...fields });
    if (isRunRef(saved) && typeof digest === "string" && Number.isInteger(step) && typeof hit === "boolean") {
      const name = JSON.stringify([key ?? [id, source], fingerprint, step, fields.stepTime]);
      latest.delete(name);
      if (!removed) latest.set(name, fromStored(store, saved as SavedAnnotation));
    } else warnings.push(`${path}:${index + 1}: not an annotation, so it was left out.`);
  }
  return { annotations: [...latest.values()], warnings };
}

/** The names that have annotations, whether or not they name a motif. */
export function annotatedNames(store: string): string[] {
  const parent = join(store, "motifs");
  return namesInFolder(parent)
    .filter((name) => isName(name) && existsSync(join(parent, name, ANNOTATIONS_FILE))).sort();
}
