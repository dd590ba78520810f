import { resolve } from "node:path";
import type { Input } from "../load/format.ts";
import { MB } from "../load/limits.ts";
import type { Project } from "../load/project.ts";
import { UnreadableInput } from "../load/read.ts";
import { stampOfBundle } from "../load/stamp.ts";
import { digestOf } from "../model/digest.ts";
import type { ProgressOptions, Skipped } from "../model/result.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { Cluster } from "../spark/cluster.ts";
import type { Catalog, EntryName } from "./catalog.ts";
import { headsOfRuns, unpackHeads } from "./heads.ts";
import { codeStamp } from "./jobs/code_stamp.ts";
import { headsJob } from "./jobs/heads_job.ts";
import type { Job } from "./jobs/job.ts";
import { type FileResult, type Reading, RunReader } from "./jobs/reader.ts";
import { shareFiles } from "./jobs/workers.ts";
import { Log, type LogFiles } from "./member.ts";

/** Less work than this is over too soon to be worth a worker. */
const SHARED_WORK = 32 * MB;
/** Each further worker must have this much to do, as it takes memory of its own. */
const WORK_PER_WORKER = 128 * MB;
const WARM_UP_FILES = 300;

type StampedLog = EntryName & { files: LogFiles; work: number; result?: Partial<FileResult> };

/** A file that could not be read to its end still gives the runs before the fault. */
export interface Listing {
  log: Log;
  skipped?: Skipped;
}

/**
 * The largest go early, so that no thread is left alone with one at the end. But a sample of the smaller goes
 * first: V8 learns from the first files how long objects live, and after a large one it would keep them all.
 */
function inWorkingOrder(files: StampedLog[]): StampedLog[] {
  const ascending = files.sort((a, b) => a.work - b.work);
  const stride = Math.ceil(files.length / 2 / WARM_UP_FILES);
  const warmsUp = (place: number) => place < files.length / 2 && place % stride === 0;
  const [sample, rest] = [true, false].map((wanted) =>
    ascending.filter((_, place) => warmsUp(place) === wanted)
  );
  return sample.concat(rest.reverse());
}

function workersFor(files: StampedLog[], { shared }: Job<unknown>): number {
  const work = files.reduce((sum, { work }) => sum + work, 0);
  // A worker that needs a process of its own takes twice as long to start.
  const least = shared?.userFiles?.length ? 2 * SHARED_WORK : SHARED_WORK;
  return Math.min(
    Math.ceil((work - least) / WORK_PER_WORKER),
    files.length - 1,
    navigator.hardwareConcurrency - 1,
  );
}

/** Says which runs files hold: from the catalog and on every core, or by reading them into memory. */
export class Lister implements Disposable {
  readonly reader: RunReader;
  readonly #spark?: string;
  #cluster?: Cluster;
  #context?: { code: string; secrets: string };

  constructor(
    readonly project: Project,
    readonly catalog: Catalog,
    { score, turn, from, to, unpriced, spark, onProgress }: Reading & ProgressOptions & {
      unpriced?: boolean;
      spark?: string;
    },
    readonly report = (done: number, total: number) =>
      total > 1 && onProgress?.({ unit: "files", done, total }),
  ) {
    const reading = { score, turn, from, to, prices: project.config.prices };
    this.reader = new RunReader(reading, () => project.secrets, unpriced);
    this.#spark = spark;
  }

  /** Absent unless the caller named one. */
  async cluster(): Promise<Cluster | undefined> {
    if (this.#spark === undefined) return undefined;
    return this.#cluster ??= new (await import("../spark/cluster.ts")).Cluster(this.#spark);
  }

  [Symbol.dispose](): void {
    this.#cluster?.[Symbol.dispose]();
  }

  logOf(runs: Trajectory[], origin: Log["origin"]): Log {
    return new Log(headsOfRuns(runs, this.reader.reading, this.reader.redact), { ...origin, runs });
  }

  async readInput(input: Input, source?: string): Promise<Log> {
    const runs = await Array.fromAsync(this.reader.readInput(input, source));
    return this.logOf(runs, { source: runs[0].source });
  }

  /** Reads a file's runs into memory, unless it holds more than `most`. */
  async hold(files: LogFiles, most = Infinity): Promise<Listing | undefined> {
    const runs: Trajectory[] = [];
    let skipped;
    try {
      for await (const run of this.reader.readFiles(files)) if (runs.push(run) > most) return undefined;
    } catch (error) {
      if (!(error instanceof UnreadableInput)) throw error;
      skipped = error.skipped;
    }
    return { log: this.logOf(runs, { source: files.main, files }), skipped };
  }

  /** The heads of each file's runs, with a shared job's values. Only what the catalog lacks is read. */
  async list(logs: LogFiles[], job: Job<unknown> = headsJob()): Promise<Listing[]> {
    if (logs.length === 0) return [];
    const { names = [], settings = null } = job.shared ?? {};
    const jobName = { names, settings: settings === null ? "" : digestOf(JSON.stringify(settings), 16) };
    const stamped = logs.map((files) => this.#stamped(files));
    for (const [place, found] of this.catalog.find(stamped, jobName).entries()) {
      stamped[place].files.entry = found?.entry;
      if (found?.heads && (found.values || names.length === 0)) stamped[place].result = found;
    }
    const changed = inWorkingOrder(stamped.filter(({ result }) => !result));
    if (changed.length) await this.#read(changed, job, (results) => this.catalog.finish(results, jobName));
    return stamped.map(({ files, result: { heads, values, skipped } = {} }) => {
      const log = new Log(unpackHeads(heads!), { source: files.main, files });
      if (names.length) log.values.set(job, values!.map((value) => JSON.parse(value)));
      return { log, skipped: skipped && { ...skipped, source: files.main } };
    });
  }

  async #read(changed: StampedLog[], job: Job<unknown>, save: (results: [number, FileResult][]) => void) {
    const { catalog, project } = this;
    const { code, secrets } = this.#context!;
    const reader = this.reader.unpriced
      ? new RunReader(this.reader.reading, this.reader.secrets, false, this.reader.downloads.store)
      : this.reader;
    const unknown = changed.filter(({ files, path }) => !files.entry && project.redact(path) === path);
    for (const [place, entry] of catalog.begin(unknown, secrets).entries()) {
      unknown[place].files.entry = entry;
    }
    // With the prices that were looked up before, a log that has grown is priced without the price list.
    const [pricedBy, prices] = JSON.parse(catalog.note("prices") ?? "[]");
    if (pricedBy === code) reader.prices.learn(prices);

    const files = changed.map(({ files }) => files);
    const accept = (results: [place: number, FileResult][]) => {
      for (const [place, result] of results) changed[place].result = result;
      save(results.flatMap(([place, result]) => files[place].entry ? [[files[place].entry, result]] : []));
    };
    const report = (done: number) => this.report(done, files.length);
    const cluster = await this.cluster();
    // What is handed over, such as the catalog's own file, is of use only on this machine.
    if (cluster && job.shared && !job.shared.handover) {
      const { resultsOnCluster } = await import("./jobs/on_cluster.ts");
      let done = 0;
      report(done);
      for await (const results of resultsOnCluster(cluster, reader, job.shared, files)) {
        accept(results);
        report(done += results.length);
      }
    } else accept([...(await shareFiles(reader, job, files, workersFor(changed, job), report)).entries()]);
    const known = Object.entries(reader.prices.known).filter(([model]) => project.redact(model) === model);
    catalog.setNote("prices", JSON.stringify([code, Object.fromEntries(known)]));
  }

  #stamped({ main, parts, objects, copied, withReplyIds }: LogFiles): StampedLog {
    const { score, turn, from, to, prices } = this.reader.reading;
    const { code, secrets } = this.#context ??= {
      code: codeStamp() + JSON.stringify(prices ?? ""),
      secrets: this.#secrets(),
    };
    const { work, stamp, trusted } = stampOfBundle({ main, parts, objects });
    const copies = copied ? digestOf(JSON.stringify(copied), 16) : "";
    const state = `${stamp}${code} ${secrets} ${copies} ${trusted ? "" : crypto.randomUUID()}`;
    const variant = `${copied ? "resumed" : withReplyIds ? "related" : ""} ${turn} ${from} ${to} ${score}`;
    return {
      files: { main, parts, objects, copied, withReplyIds, stamp: state },
      work,
      path: objects ? main : resolve(main),
      variant,
      stamp: state,
    };
  }

  /** Secrets of known shapes do not count, so that a terminal and a notebook can share their entries. */
  #secrets(): string {
    const { secrets, patterns = [] } = this.project.shapelessSecrets;
    return secrets.length + patterns.length ? digestOf(JSON.stringify([secrets, patterns]), 8) : "";
  }
}
