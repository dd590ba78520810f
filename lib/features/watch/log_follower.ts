// Follows logs that others write. They stay where they are, and are read again whenever they have changed.

import { setImmediate } from "node:timers/promises";
import type { RunReader } from "../../catalog/jobs/reader.ts";
import { statOf } from "../../load/folder.ts";
import type { Bundle } from "../../load/format.ts";
import { fingerprintOf, openingOf } from "../../load/identity.ts";
import { UnreadableInput } from "../../load/read.ts";
import { resolveSources } from "../../load/sources/resolve.ts";
import { stampOf } from "../../load/stamp.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { saveLabels } from "../../store/labels.ts";
import type { Shelf } from "../../store/run_index.ts";
import { isRemote, placeName, refTo } from "../../store/run_refs.ts";
import type { RunKeeper } from "../record/run_keeper.ts";
import type { Observer } from "./observer.ts";

const FILES_BETWEEN_TURNS = 50;

interface FollowedFile {
  stamp?: string;
  /** The runs that are not over, by key: their length, and since when they have had it. */
  growing: Map<string, { steps: number; since: number }>;
  problem?: string;
}

export interface FollowingPlan {
  sources: string[];
  cwd?: string;
  idleMs: number;
  onNote(message: string): void;
}

const cannotWatch = (source: string) =>
  new HindcastError(`${source} cannot be watched. Name a file, a folder, a glob or claude:.`);

const writtenAt = ({ main, parts }: Bundle) =>
  Math.max(...[main, ...parts].map((path) => statOf(path)?.mtime?.getTime() ?? 0));

export class LogFollower {
  #files = new Map<string, FollowedFile>();
  /** Each run's file, by its id. */
  #places: Shelf<string>;
  #missing = new Set<string>();
  #isFirstLook = true;
  readonly #started = Date.now();

  constructor(
    private readonly plan: FollowingPlan,
    private readonly keeper: RunKeeper,
    private readonly reader: RunReader,
    private readonly observer: Observer,
  ) {
    this.#places = keeper.index.shelf("places");
  }

  /** Refuses what could never grow, and a path that does not exist, which is far more often a typo than a plan. */
  async check(): Promise<void> {
    for (const source of this.plan.sources) {
      if (source === "-" || isRemote(source) || /^recorded:/i.test(source)) {
        throw cannotWatch(source);
      }
      await this.#bundlesOf(source, !/^[a-z]{2,}:$|[*?]/i.test(source));
    }
  }

  /** An outcome has come for a name, which may be the id of a run in a log. */
  onWaiting(name: string): void {
    const file = this.#files.get(this.#places.get(name) ?? "");
    if (file) file.stamp = undefined;
  }

  async look(stopped?: AbortSignal): Promise<void> {
    const found = (await Array.fromAsync(this.plan.sources, (source) => this.#bundlesOf(source))).flat();
    const stored = placeName(`${this.keeper.store}/runs`);
    const bundles = found.filter(({ main }) => !placeName(main).startsWith(stored));
    const listed = new Set(bundles.map(({ main }) => main));
    for (const main of this.#files.keys()) if (!listed.has(main)) this.#files.delete(main);
    const due: { bundle: Bundle; stamp?: string; written: number }[] = [];
    for (const [place, bundle] of bundles.entries()) {
      if (place % FILES_BETWEEN_TURNS === 0) await setImmediate();
      const file = this.#files.getOrInsertComputed(bundle.main, () => ({ growing: new Map() }));
      const { stamp, trusted } = stampOf([bundle.main, ...bundle.parts]);
      const isDue = stamp !== file.stamp || file.growing.values().some(({ since }) => this.#isIdle(since));
      if (isDue) due.push({ bundle, stamp: trusted ? stamp : undefined, written: writtenAt(bundle) });
    }
    for (const { bundle, stamp, written } of due.sort((a, b) => a.written - b.written)) {
      if (stopped?.aborted) return;
      const file = this.#files.get(bundle.main)!;
      file.stamp = stamp;
      await this.#read(bundle, file, this.#isFirstLook && written < this.#started ? written : undefined);
    }
    this.#isFirstLook = false;
  }

  #isIdle(since: number): boolean {
    return Date.now() - since >= this.plan.idleMs;
  }

  async #bundlesOf(source: string, mustExist = false): Promise<Bundle[]> {
    try {
      const [selection] = await resolveSources([source], { cwd: this.plan.cwd }, []);
      if ("bundles" in selection) return selection.bundles;
      throw cannotWatch(source);
    } catch (error) {
      if (mustExist) throw error;
      if (!this.#missing.has(source)) this.plan.onNote(`Waiting for logs. ${messageOf(error)}`);
      this.#missing.add(source);
      return [];
    }
  }

  /** `writtenBefore` is set for a file that has not changed since the watch began. */
  async #read(bundle: Bundle, file: FollowedFile, writtenBefore?: number): Promise<void> {
    const known = file.growing;
    file.growing = new Map();
    try {
      for await (const read of this.reader.readFiles(bundle)) {
        const run = this.#withWaitingOutcome(read);
        if (!this.observer.isNew(run)) continue;
        await setImmediate();
        const [steps, before] = [run.steps.length, known.get(run.key)];
        if (!before) this.#places.set(run.id, bundle.main);
        const since = before?.steps === steps ? before.since : writtenBefore ?? Date.now();
        const isPast = writtenBefore !== undefined && run === read;
        if (run.outcome || this.#isIdle(since)) await this.observer.observe(run, isPast);
        else file.growing.set(run.key, { steps, since });
      }
    } catch (error) {
      if (!(error instanceof UnreadableInput)) throw error;
      this.#tellOfProblem(bundle, file, error);
    }
  }

  /** A file that is being written is often unreadable for a moment, so only one that stays so is told of. */
  #tellOfProblem(bundle: Bundle, file: FollowedFile, { message, skipped }: UnreadableInput): void {
    const written = writtenAt(bundle);
    if (!this.#isIdle(written)) file.growing.set("", { steps: 0, since: written });
    else if (file.problem !== skipped.reason) {
      file.problem = skipped.reason;
      this.plan.onNote(`Skipped ${skipped.format ? message : `${skipped.source}: ${skipped.reason}`}`);
    }
  }

  /** A log is not Hindcast's to change, so an outcome for one of its runs is saved as a label. */
  #withWaitingOutcome(run: Trajectory): Trajectory {
    this.keeper.takeWaiting(run.id, (outcome) => {
      const fingerprint = openingOf(run.key) && fingerprintOf(run);
      saveLabels(this.keeper.store, [{ ...refTo({ ...run, fingerprint }), label: { outcome } }]);
      run = { ...run, outcome };
    });
    return run;
  }
}
