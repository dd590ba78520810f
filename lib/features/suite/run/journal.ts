// The tries of a suite as they are made, so that a start that was stopped can go on.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { digestOf } from "../../../model/digest.ts";
import { isObject, parseIfJson } from "../../../model/json.ts";
import { appendRecords, namesInFolder, readTextIfExists, writeAtomically } from "../../../store/files.ts";
import { isRunning } from "../../../store/processes.ts";
import { ensureFolder } from "../../../store/project.ts";
import type { ReadySuite } from "../file/read_suite.ts";
import type { MadeTry } from "./run_try.ts";

type Entry =
  | { type: "start"; id: string; pid: number; stamp: string }
  | { type: "try"; made: MadeTry }
  // An agent may edit the files that it runs among, so the stamp is taken again.
  | { type: "stop"; stamp: string }
  | { type: "end" };

function readEntries(path: string): Entry[] {
  return (readTextIfExists(path) ?? "").split("\n").map(parseIfJson).filter(isObject) as Entry[];
}

function triesIn(entries: Entry[]): MadeTry[] {
  return entries.flatMap((entry) =>
    entry.type === "try" && Array.isArray(entry.made?.rows) ? entry.made : []
  );
}

/** What a function closes over cannot be compared, so a fix that is code makes each start a new one. */
function definitionOf({ folder, setup, tasks, variants }: ReadySuite, more: unknown): string {
  return JSON.stringify([folder, setup, tasks, variants, more], (key, value) => {
    if (typeof value !== "function") return value;
    return key === "place" ? undefined : crypto.randomUUID();
  });
}

export class Journal {
  readonly id: string = crypto.randomUUID().slice(0, 8);
  /** The tries of an unfinished start, if this one may go on from them. */
  readonly earlier: MadeTry[] = [];
  /** Set if there was an unfinished start, but the code has changed since. */
  readonly isOutdated: boolean = false;
  readonly #prefix: string;
  readonly #stamp: string;
  #path?: string;

  /** `more` is whatever else decides a try. */
  constructor(
    private readonly store: string,
    suite: ReadySuite,
    more: unknown,
    private readonly stampOf: () => string,
    fresh = false,
  ) {
    this.#prefix = digestOf(`${suite.folder}\0${suite.name}`, 8);
    this.#path = join(store, "suites", `${this.#prefix}-${digestOf(definitionOf(suite, more), 16)}.jsonl`);
    this.#stamp = stampOf();
    const entries = readEntries(this.#path);
    const [start, last] = [entries.findLast(({ type }) => type === "start"), entries.at(-1)];
    if (start?.type !== "start" || last?.type === "end") return;
    // The same suite is running elsewhere, and keeps its file.
    if (last?.type !== "stop" && isRunning(start.pid)) this.#path = undefined;
    if (fresh || !this.#path) return;
    const kept = triesIn(entries).filter(({ rows }) => rows.every(({ source }) => existsSync(source ?? "")));
    const isCurrent = [start, last].some((entry) => entry && "stamp" in entry && entry.stamp === this.#stamp);
    if (isCurrent) Object.assign(this, { id: start.id, earlier: kept });
    else this.isOutdated = kept.length > 0;
  }

  /** The tries of the latest start of this suite that made any, whatever has been edited since. */
  history(): MadeTry[] {
    const folder = join(this.store, "suites");
    const paths = namesInFolder(folder).filter((name) => name.startsWith(this.#prefix))
      .map((name) => join(folder, name)).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    return paths.values().map((path) => triesIn(readEntries(path))).find((tries) => tries.length > 0) ?? [];
  }

  start(): void {
    if (!this.#path) return;
    ensureFolder(this.store, "suites");
    const start: Entry = { type: "start", id: this.id, pid: process.pid, stamp: this.#stamp };
    const entries = [start, ...this.earlier.map((made) => ({ type: "try", made }))];
    writeAtomically(this.#path, entries.map((entry) => JSON.stringify(entry)).join("\n"));
  }

  add(made: MadeTry): void {
    this.#append({ type: "try", made });
  }

  close(isFinished: boolean): void {
    this.#append(isFinished ? { type: "end" } : { type: "stop", stamp: this.stampOf() });
  }

  #append(entry: Entry): void {
    if (this.#path) appendRecords(this.#path, [entry]);
  }
}
