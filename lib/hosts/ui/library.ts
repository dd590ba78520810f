import { resolve, sep } from "node:path";
import type { LoadOptions, Runs } from "../../features/common/load_options.ts";
import { collectRuns, oneRun, streamRuns } from "../../features/common/runs.ts";
import { suspectsOf } from "../../features/inspect/inspect.ts";
import type { MarkedRun } from "../../features/inspect/view/marks.ts";
import { listRuns } from "../../features/list/list.ts";
import { scanMotif } from "../../features/scan/scan.ts";
import { statOf } from "../../load/folder.ts";
import { HindcastError } from "../../model/error.ts";
import type { RunList, RunRow } from "../../model/listing.ts";
import type { Hit } from "../../model/motif.ts";
import { runName } from "../../model/run_name.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { projectMotifs } from "../../motif/open_motifs.ts";
import { storeFolder } from "../../store/project.ts";
import { isRemote, keyText, type RunKey } from "../../store/run_keys.ts";
import { readSession } from "../../store/sessions.ts";

export class NotFound extends HindcastError {}

/** How many runs stay in memory for the next page. */
const RUNS_KEPT = 4;
/** Diagnosing more steps than this would be felt as a wait. */
const LONG_RUN = 1500;

type OpenRun = MarkedRun & { stamp: string; hits: Hit[] };

export function versionOf({ stamp, suspects }: OpenRun): string {
  return `${stamp}-${suspects?.length ?? 0}`;
}

function isOnDisk(source: unknown): source is string {
  return typeof source === "string" && source !== "-" && !isRemote(source);
}

/** Changes whenever a run's file does. */
function stampOf({ source }: RunRow): string {
  const info = source === undefined ? undefined : statOf(source) ?? statOf(`${source}.gz`);
  return `${info?.size}-${info?.mtime?.getTime()}`;
}

export function isBeingRecorded({ format, source }: { format: string; source?: string }): boolean {
  return format === "hindcast" && Boolean(source?.endsWith(".jsonl"));
}

/** Changes whenever a run is added, grows, closes or gets an outcome. */
export function listVersion({ totals, runs }: RunList): string {
  const open = runs.filter(isBeingRecorded).length;
  return [totals.runs, totals.steps, totals.errors, totals.passed, totals.failed, open].join("-");
}

/** The runs that the server was given. Every page reads through this, so no request can name any other. */
export class Library {
  #listing?: RunList;
  #counted?: { version: string; hits: Promise<Map<string, Hit[]>> };
  readonly #opened = new Map<string, { stamp: string; run: Promise<OpenRun> }>();

  private constructor(
    readonly source: Runs,
    readonly options: LoadOptions,
    private readonly held?: Trajectory[],
  ) {}

  /**
   * Files are read again as they change. What can be read only once, or only at a cost, is held in memory, and so
   * are the runs within a limit, which must not come to mean others.
   */
  static async of(source: Runs, options: LoadOptions): Promise<Library> {
    const names = [source].flat();
    if (names.every(isOnDisk) && options.limit === undefined) {
      const pinned = async (name: string) =>
        /(^|:)last$/.test(name) ? runName(await oneRun(name, options)) : name;
      return new Library(await Promise.all(names.map(pinned)), options);
    }
    const { runs, skipped } = await collectRuns(source, options);
    return new Library(Object.assign(runs, { skipped }), { cwd: options.cwd }, runs);
  }

  get store(): string {
    return storeFolder(this.options);
  }

  /** The list as it was last read. */
  async list(): Promise<RunList> {
    return this.#listing ?? await this.refresh();
  }

  async refresh(onProgress?: LoadOptions["onProgress"]): Promise<RunList> {
    return this.#listing = await listRuns(this.source, { ...this.options, onProgress });
  }

  /** Each run's hits of the bundled motifs, which are indexed as the list is. */
  async hits(onProgress?: LoadOptions["onProgress"]): Promise<Map<string, Hit[]>> {
    const version = listVersion(await this.list());
    if (this.#counted?.version !== version) {
      const scan = scanMotif(this.source, undefined, { ...this.options, onProgress });
      this.#counted = {
        version,
        hits: scan.then(({ hits }) => Map.groupBy(hits, ({ trajectory }) => trajectory)),
      };
    }
    return this.#counted.hits;
  }

  async row(id: string): Promise<RunRow> {
    const find = ({ runs }: RunList) => runs.find((row) => row.id === id);
    const row = find(await this.list()) ?? find(await this.refresh());
    if (row) return row;
    throw new NotFound(`Run ${id} is not among those that this server was given.`);
  }

  /** Finds the row of a run that the store refers to. */
  async finder(): Promise<(key: RunKey) => RunRow | undefined> {
    const rows = (await this.list()).runs.flatMap((row) =>
      row.source ? [[keyText({ id: row.id, source: row.source }), row] as const] : []
    );
    const byKey = new Map(rows);
    return (key) => byKey.get(keyText(key));
  }

  /** The given runs that a name stands for: a run's id, a session, or a file or folder. */
  async select(name: string): Promise<RunRow[]> {
    const [{ runs }, find] = [await this.list(), await this.finder()];
    const path = resolve(this.options.cwd ?? ".", name) + sep;
    const choices = [
      runs.filter(({ id }) => id === name),
      readSession(this.store, name)?.runs.flatMap((key) => find(key) ?? []) ?? [],
      runs.filter(({ source }) => source !== undefined && (resolve(source) + sep).startsWith(path)),
    ];
    const rows = choices.find(({ length }) => length > 0);
    if (rows) return rows;
    throw new NotFound(`${name} names no run, session or folder among the runs that this server was given.`);
  }

  /** The runs behind some rows, each file being read once. */
  async *load(rows: RunRow[]): AsyncGenerator<Trajectory> {
    const ids = new Set(rows.map(({ id }) => id));
    if (this.held) return yield* this.held.filter(({ id }) => ids.has(id));
    const { cwd, score, turn, from, to } = this.options;
    const keyOf = ({ id, source = "" }: RunRow | Trajectory) => keyText({ id, source });
    const wanted = new Map(rows.map((row) => [keyOf(row), row.id]));
    const names = rows.length === 1 ? runName(rows[0]) : [...new Set(rows.map(({ source }) => source ?? ""))];
    for await (const run of streamRuns(names, { cwd, score, turn, from, to }, [])) {
      const id = wanted.get(keyOf(run));
      if (id !== undefined) yield { ...run, id };
    }
  }

  /** What an open page asks each second. A long run gets its suspects here, so that its page did not have to wait. */
  async version(id: string): Promise<string> {
    const run = await this.open(id);
    if (!isBeingRecorded(run)) run.suspects ??= await suspectsOf(run, run.hits, this.options);
    return versionOf(run);
  }

  /** A run with its hits, and with its suspects unless it is long. */
  async open(id: string): Promise<OpenRun> {
    const row = await this.row(id);
    const [stamp, kept] = [stampOf(row), this.#opened.get(id)];
    const run = kept?.stamp === stamp ? kept.run : this.#analyse(row, stamp);
    this.#opened.delete(id);
    this.#opened.set(id, { stamp, run });
    for (const old of [...this.#opened.keys()].slice(0, -RUNS_KEPT)) this.#opened.delete(old);
    return run;
  }

  async #analyse(row: RunRow, stamp: string): Promise<OpenRun> {
    const { cwd } = this.options;
    const run = await oneRun(this.load([row]), { cwd });
    const { hits } = await scanMotif(run, await projectMotifs({ cwd }), { cwd });
    const suspects = run.steps.length > LONG_RUN ? undefined : await suspectsOf(run, hits, { cwd });
    return { ...run, stamp, hits, suspects };
  }
}
