import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isBeingRecorded, recorderOf } from "../../load/being_recorded.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { namesInFolder } from "../../store/files.ts";
import { appendTo, compress, currentFile } from "../../store/run_file/compress.ts";
import { plainPath } from "../../store/run_file/writer.ts";
import { RunIndex, type Shelf } from "../../store/run_index.ts";

const CLOSED_AT_ONCE = 8;
/** A stop closes runs for this long. The files that are left load as they are, and the next start closes them. */
const STOP_MS = 5000;

/** The id of a recorded run, or of a trace. */
export const RUN_ID = /^(?:[\da-f]{12}|[\da-f]{32})$/;

/** The events of a keeper. */
export interface KeeperListener {
  /**
   * A run is over, or has changed since it was. Its file is gzipped only afterwards, so one that a kill or a stop
   * has kept from the listener is found by the next start. Runs take turns. Must not reject.
   */
  onOver?(id: string): Promise<void>;
  /** An outcome has come for a name that no stored run has. */
  onWaiting?(name: string): void;
}

/** Looks after the runs of a proxy once they are out of its memory: it closes their files, and finds them again. */
export class RunKeeper {
  readonly index: RunIndex;
  /** Each name's latest run. */
  readonly names: Shelf<string>;
  /** The outcomes that came before their runs. */
  readonly waiting: Shelf<Outcome>;
  listener: KeeperListener = {};
  #queue = new Set<string>();
  #working = new Map<string, Promise<void>>();
  #deadline = Infinity;
  #outOfTime = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();

  /** With `staysUp`, the index is kept on the disk and survives a restart. */
  constructor(readonly store: string, private readonly staysUp: boolean, onNote: (message: string) => void) {
    this.index = new RunIndex(staysUp ? store : undefined, onNote);
    this.names = this.index.shelf("names");
    this.waiting = this.index.shelf("waiting");
  }

  /** How many runs wait to be closed. */
  get backlog(): number {
    return this.#queue.size;
  }

  fileOf(id: string): string | undefined {
    return RUN_ID.test(id) ? currentFile(plainPath(this.store, id)) : undefined;
  }

  /** The outcome that waits under a name. It is forgotten once `keep` has stored it. */
  takeWaiting(name: string, keep: (outcome: Outcome) => void): void {
    const outcome = this.waiting.get(name);
    if (!outcome) return;
    keep(outcome);
    this.waiting.delete(name);
  }

  /** Adds an outcome to a stored run. The newline keeps it apart from a last line that was torn. */
  appendOutcome(id: string, outcome: Outcome): void {
    const file = this.fileOf(id)!;
    appendTo(file, `${file.endsWith(".gz") ? "" : "\n"}${JSON.stringify({ type: "outcome", ...outcome })}\n`);
  }

  /** Tells the listener, and compresses the run's file, in the background. */
  close(id: string): void {
    this.#queue.add(id);
    this.#work();
  }

  /** For a run that goes on after all. */
  keepOpen(id: string): void {
    this.#queue.delete(id);
  }

  /** The runs whose recorders were killed. Those of older releases name no recorder, and are left alone. */
  abandoned(): string[] {
    const folder = join(this.store, "runs");
    const ids = namesInFolder(folder).map((name) => name.replace(/\.jsonl$/, ""));
    return ids.filter((id) => RUN_ID.test(id)).filter((id) => {
      const path = plainPath(this.store, id);
      return recorderOf(path)?.pid !== undefined && !isBeingRecorded(path);
    });
  }

  /** Waits for the files that are being closed. */
  async settle(): Promise<void> {
    this.#deadline = Date.now() + STOP_MS;
    this.#work();
    // The gzip of a very large run can take minutes, which a service's manager would not wait for.
    const timer = setTimeout(() => this.staysUp && this.#outOfTime.abort(), STOP_MS);
    while (this.#working.size > 0) await Promise.all(this.#working.values());
    clearTimeout(timer);
    this.#deadline = Infinity;
  }

  #work(): void {
    for (const id of this.#queue) {
      if (this.#working.size >= CLOSED_AT_ONCE || Date.now() > this.#deadline) return;
      if (this.#working.has(id)) continue;
      this.#queue.delete(id);
      const closing = this.#close(id).then(() => {
        this.#working.delete(id);
        this.#work();
      });
      this.#working.set(id, closing);
    }
  }

  async #close(id: string): Promise<void> {
    // Whoever ended the run gets their answer first.
    await setImmediate();
    await (this.#turn = this.#turn.then(() =>
      Date.now() > this.#deadline ? void this.#queue.add(id) : this.listener.onOver?.(id)
    ));
    if (!this.#queue.has(id)) await compress(plainPath(this.store, id), this.#outOfTime.signal);
  }
}
