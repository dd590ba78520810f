import { KeyMaker } from "../load/identity.ts";
import type { Narrowing } from "../load/narrow.ts";
import type { Project } from "../load/project.ts";
import { UnreadableInput } from "../load/read.ts";
import { parseSince } from "../load/since.ts";
import { resolveGiven } from "../load/sources/given.ts";
import type { SourceOptions } from "../load/sources/selection.ts";
import { HindcastError } from "../model/error.ts";
import type { ProgressOptions, Skipped } from "../model/result.ts";
import { isTrajectory } from "../model/steps.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { SavedLabel } from "../store/labels.ts";
import { Catalog } from "./catalog.ts";
import { RunFinder } from "./finder.ts";
import { narrowed } from "./heads.ts";
import { type Job, valueOf } from "./jobs/job.ts";
import { applyLabels } from "./labels.ts";
import { Lister } from "./lister.ts";
import { type Log, type Member, withSetFields } from "./member.ts";
import { objectNotes } from "./object_notes.ts";
import { countRepliesOnce } from "./resumed_runs.ts";
import { type Purpose, Selector } from "./select.ts";
import { giveIds, type Uses, withoutDoubles } from "./tell_apart.ts";
import { upgradeStore } from "./upgrade.ts";

export interface SetOptions
  extends Narrowing, ProgressOptions, Purpose, Omit<SourceOptions, "since" | "cwd"> {
  since?: string | Date;
  /** Spares loading the prices, for runs that are read whole. */
  unpriced?: boolean;
  /** The Spark master whose executors do the shared jobs. */
  spark?: string;
  /** One that outlives the set. By default the set has its own. */
  catalog?: Catalog;
  /** The ids and keys that earlier batches of the same stream have taken. */
  taken?: { ids: Uses; keys: Uses };
}

/** The runs that one question is about: found, told apart and labelled. Every host and feature reads through one. */
export class RunSet implements AsyncIterable<Trajectory>, Disposable {
  private constructor(
    readonly finder: RunFinder,
    readonly members: Member[],
    readonly skipped: Skipped[],
    readonly lostLabels: SavedLabel[],
    private readonly owned?: Disposable,
  ) {}

  static async open(given: unknown, project: Project, options: SetOptions): Promise<RunSet> {
    const { score, failed, limit, approveAddress, job, taken = { ids: new Map(), keys: new Map() } } =
      options;
    const since = options.since === undefined ? undefined : parseSince(options.since);
    using stack = new DisposableStack();
    const lister = stack.use(
      new Lister(project, options.catalog ?? stack.use(new Catalog(project.store)), options),
    );
    const [finder, skipped]: [RunFinder, Skipped[]] = [new RunFinder(lister), []];
    const sourceOptions = {
      cwd: project.cwd,
      score,
      since,
      failed,
      limit,
      approveAddress,
      buckets: lister.reader.downloads.store,
      notes: objectNotes(lister.catalog, project.redact),
    };
    const selector = new Selector(finder, sourceOptions, options, skipped);

    await upgradeStore(finder);
    const groups: Member[][] = [];
    for await (const item of resolveGiven(given, sourceOptions, skipped)) {
      if (!isTrajectory(item)) groups.push(await selector.membersOf(item));
      else {
        const run = item.key ? item : { ...item, key: new KeyMaker("").keyOf(item) };
        groups.push(lister.logOf([run], { source: run.source, isLoaded: true }).members);
      }
    }
    const found = groups.length === 1 ? groups[0] : groups.flat();
    const recent = since
      ? found.filter((member) => (member.own("began") ?? Infinity) >= since.getTime())
      : found;
    const members = withoutDoubles(recent, taken.keys, skipped);
    const lostLabels = await applyLabels(members, finder, skipped);
    await countRepliesOnce(members, lister, job);
    giveIds(members, taken.ids);
    return new RunSet(finder, withSteps(members, skipped), skipped, lostLabels, stack.move());
  }

  get project(): Project {
    return this.finder.lister.project;
  }

  /** Some of its runs, with the ids that they have here. It must not outlive this set. */
  with(members: Member[], skipped: Skipped[] = []): RunSet {
    return new RunSet(this.finder, members, skipped, this.lostLabels);
  }

  /** The same, and it takes over from this set. */
  narrowedTo(members: Member[]): RunSet {
    return new RunSet(this.finder, members, this.skipped, this.lostLabels, this.owned);
  }

  /** The runs one at a time. Those of one file come together, so that it is read once. */
  async *runs(members: Member[] = this.members): AsyncGenerator<[Member, Trajectory]> {
    const { lister } = this.finder;
    const byLog = Map.groupBy(members, (member) => member.log.origin.runs ? member : member.log);
    let done = 0;
    const unread = ([{ log: { origin } }]: Member[]) => origin.runs ? undefined : origin.files;
    for (const group of lister.reader.downloads.ahead(byLog.values(), unread)) {
      const [{ log, place }] = group;
      const runs = log.origin.runs ? [[group[0], log.origin.runs[place]] as const] : this.#read(log, group);
      for await (const [member, run] of runs) {
        yield [member, withSetFields(narrowed(run, lister.reader.reading).run, member)];
      }
      if (!log.origin.runs) lister.report(++done, byLog.size);
    }
  }

  /** Has a shared job done for every file: by the catalog, or on every core. */
  async workOut(job: Job<unknown>): Promise<void> {
    const logs = [...new Set(this.members.map(({ log }) => log))].filter((log) =>
      !log.origin.runs && !log.values.has(job)
    );
    for (
      const [at, { log }] of (await this.finder.lister.list(logs.map(({ origin }) => origin.files!), job))
        .entries()
    ) {
      const [before, now] = [logs[at], log].map(({ origin }) => origin.files!);
      const values = log.values.get(job)!;
      // The file may have changed meanwhile.
      const places = before.entry && before.entry === now.entry
        ? undefined
        : new Map(log.members.map(({ key, place }) => [key, place]));
      logs[at].values.set(
        job,
        places ? logs[at].members.map((member) => values[places.get(member.own("key")) ?? -1]) : values,
      );
      before.entry = now.entry;
    }
  }

  /** A job's value for each run. Those of a shared job have no secrets. */
  async map<Value>(job: Job<Value>): Promise<[Member, Value][]> {
    const { lister } = this.finder;
    const isListed = (member: Member) =>
      job.shared !== undefined && !member.log.origin.runs &&
      !(job.shared.readsTaskId && member.taskId !== member.own("taskId"));
    if (job.shared) await this.workOut(job);
    const computed = new Map<Member, Value>();
    for await (const [member, run] of this.runs(this.members.filter((member) => !isListed(member)))) {
      computed.set(member, await valueOf(job, run, { redact: lister.reader.redact }));
    }
    const pairs: [Member, Value][] = [];
    for (const member of this.members) {
      const value = isListed(member)
        ? member.log.values.get(job)![member.place] as Value
        : computed.get(member);
      if (value !== undefined && value !== null) pairs.push([member, value]);
      else if (isListed(member)) this.miss(member);
    }
    return pairs;
  }

  /** Reports a run that was listed but could not be read. */
  miss({ id, source = id }: Member): void {
    this.skipped.push({ source, reason: `its run ${id} changed or went while it was being read.` });
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Trajectory> {
    for await (const [, run] of this.runs()) yield run;
  }

  [Symbol.dispose](): void {
    this.owned?.[Symbol.dispose]();
  }

  async *#read(log: Log, members: Member[]): AsyncGenerator<[Member, Trajectory]> {
    const wanted = new Map(members.map((member) => [member.own("key"), member]));
    try {
      for await (const run of this.finder.lister.reader.readFiles(log.origin.files!)) {
        const member = wanted.get(run.key);
        if (member && wanted.delete(run.key)) yield [member, run];
        if (wanted.size === 0) return;
      }
    } catch (error) {
      if (!(error instanceof UnreadableInput)) throw error;
    }
    for (const member of wanted.values()) this.miss(member);
  }
}

/** Leaves out the runs of which narrowing left nothing. If that is all of them, it is an error. */
function withSteps(members: Member[], skipped: Skipped[]): Member[] {
  const empty = members.filter((member) => member.own("problem"));
  if (empty.length === 0) return members;
  if (empty.length === members.length) throw new HindcastError(empty[0].own("problem"));
  for (const member of empty) {
    skipped.push({ source: member.source ?? member.id, reason: member.own("problem")! });
  }
  return members.filter((member) => !member.own("problem"));
}
