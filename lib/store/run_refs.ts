// How the store refers to runs whose files it does not own.

import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { asObject, parseIfJson, withoutUndefined } from "../model/json.ts";
import { ownId } from "../model/run_name.ts";
import type { RunCitation, StepRef } from "../model/trajectory.ts";
import { appendRecords, readTextIfExists } from "./files.ts";
import { mayWrite } from "./places.ts";
import { ensureFolder } from "./project.ts";
import { checkVersion } from "./versioned.ts";

const UPGRADES = { file: "upgraded.jsonl", version: 1 };

/** What finds a run again. A reference of format version 1 has only an id, a source and perhaps a start. */
export interface RunRef {
  /** The run's id in its own file. */
  id: string;
  /** The run's key. */
  key?: string;
  /** The run's file or URL. */
  source?: string;
  /** Tells the run from another in its place. A run with a globally unique id needs none. */
  fingerprint?: string;
  /** The file's inode. With `seen`, it tells a file that has moved from an equal one that was there before. */
  inode?: number;
  /** When the reference was made, in milliseconds since the Unix epoch. */
  seen?: number;
  /** When the run began. */
  start?: number;
  /** On an upgraded reference, the index that each of the steps that it numbered has now. */
  formerSteps?: number[];
}

export function isRemote(source: string): boolean {
  return /^(https?|s3a?|langsmith|langfuse):/i.test(source);
}

/** The same for every way to write a path, and before and after its file is compressed. */
export function placeName(source: string): string {
  return isRemote(source) ? source : resolve(source).replace(/\.(gz|zst)$/, "");
}

export function refTo(run: Omit<RunRef, "inode" | "seen" | "start" | "formerSteps">): RunRef {
  const { key, source, fingerprint } = run;
  const file = fingerprint && source && !isRemote(source) && statSync(source, { throwIfNoEntry: false });
  const identity = file && { inode: file.ino, seen: Date.now() };
  return withoutUndefined({ id: ownId(run), key, source, fingerprint, ...identity });
}

/** A path within the project is kept relative to it, so that the project can move. */
export function toStored<Ref extends Pick<RunRef, "source">>(store: string, ref: Ref): Ref {
  if (ref.source === undefined || isRemote(ref.source)) return ref;
  const within = relative(dirname(store), ref.source);
  const isOutside = within.startsWith(`..${sep}`) || isAbsolute(within);
  return { ...ref, source: isOutside ? resolve(ref.source) : within.replaceAll(sep, "/") };
}

export function fromStored<Ref extends Pick<RunRef, "source">>(store: string, ref: Ref): Ref {
  const { source } = ref;
  return source === undefined || isRemote(source) ? ref : { ...ref, source: resolve(dirname(store), source) };
}

/**
 * The run that each reference of format version 1 meant when this release first followed it. The files that hold
 * such references stay as they are, since git tracks some of them.
 */
export class UpgradedRefs {
  #known?: Map<string, RunRef>;
  readonly #found: RunRef[] = [];

  constructor(readonly store: string) {}

  get(old: RunRef): RunRef | undefined {
    return this.#read().get(nameOf(old));
  }

  /** For a reference with no source: the run with its id, if only one is known. */
  withId(id: string): RunRef | undefined {
    const runs = [...this.#read().values()].filter((run) => run.id === id);
    return runs.every(({ key }) => key === runs[0].key) ? runs[0] : undefined;
  }

  set(old: RunRef, run: RunRef): void {
    const upgraded = { ...run, id: old.id, source: old.source, start: old.start };
    this.#read().set(nameOf(old), upgraded);
    this.#found.push(upgraded);
  }

  /** Whether no reference has been upgraded yet, and one could be. */
  get isDue(): boolean {
    const path = join(this.store, UPGRADES.file);
    return mayWrite(path) && !existsSync(path);
  }

  save({ always = false } = {}): void {
    const [path, found] = [join(this.store, UPGRADES.file), this.#found.splice(0)];
    if ((found.length === 0 && !always) || !mayWrite(path)) return;
    try {
      ensureFolder(this.store);
      appendRecords(path, found.map((ref) => ({ version: UPGRADES.version, ...toStored(this.store, ref) })));
    } catch {
      // In a read-only project they are found by file and id each time, as they always were.
    }
  }

  #read(): Map<string, RunRef> {
    if (this.#known) return this.#known;
    const path = join(this.store, UPGRADES.file);
    this.#known = new Map();
    for (const line of readTextIfExists(path)?.split("\n") ?? []) {
      const record = asObject(parseIfJson(line));
      checkVersion(record, UPGRADES.version, path);
      if (!isRunRef(record)) continue;
      const ref = fromStored(this.store, record);
      this.#known.getOrInsert(nameOf(ref), ref);
    }
    return this.#known;
  }
}

function nameOf({ id, source = "", start }: RunRef): string {
  return `${start} ${placeName(source)}#${id}`;
}

export function isRunRef(value: unknown): value is RunRef {
  const { id, key = "", source = "", fingerprint = "" } = asObject(value);
  return [id, key, source, fingerprint].every((field) => typeof field === "string");
}

/**
 * Migrates the citations of a result of format version 1, in place. An empty key sends a reader to the run's id and
 * source, and `runs` say which source each id had.
 */
export function addEmptyKeys(cited: Partial<RunCitation>[], runs: { id: string; source?: string }[]): void {
  const sources = new Map<string | undefined, string | undefined>(runs.map(({ id, source }) => [id, source]));
  for (const citation of cited) {
    const source = citation.source ?? sources.get(citation.trajectory);
    Object.assign(citation, { key: "" }, source !== undefined && { source });
  }
}

/** Gives the steps that a result of format version 1 cites the numbers that they have now, in place. */
export function renumberSteps(store: string, cited: StepRef[]): void {
  const upgrades = new UpgradedRefs(store);
  for (const citation of cited.filter(({ key }) => !key)) {
    const { trajectory: id, source, step } = citation;
    const run = source ? upgrades.get({ id: ownId({ id, source }), source }) : upgrades.withId(id);
    const now = run?.formerSteps?.[step];
    if (now !== undefined && now >= 0) citation.step = now;
  }
}
