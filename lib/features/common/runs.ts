// How every public function takes its runs.

import type { Job } from "../../catalog/jobs/job.ts";
import type { Member } from "../../catalog/member.ts";
import { type Condition, parseCondition, refusal, testOf } from "../../catalog/row_query.ts";
import { RunSet, type SetOptions } from "../../catalog/run_set.ts";
import { projectOf } from "../../load/project.ts";
import { UnreadableInput } from "../../load/read.ts";
import type { StoredRefs } from "../../load/sources/given.ts";
import { HindcastError } from "../../model/error.ts";
import { asArray, asObject, isObject } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { runArgument } from "../../model/run_name.ts";
import { stepAt } from "../../model/steps.ts";
import { count } from "../../model/text.ts";
import type { Step, StepRef, Trajectory } from "../../model/trajectory.ts";
import { notebookProgress } from "./display.ts";
import type { LoadOptions, Runs } from "./load_options.ts";

/** A `RunSet` is a stream of runs too, and is taken as it is. */
type GivenRuns = Runs | StoredRefs;

type Plan = Pick<SetOptions, "job" | "whole" | "unpriced" | "taken" | "catalog"> & {
  /** Set if the caller applies `limit` itself, after a sort. */
  sorts?: boolean;
  /** Set if the runs are counted in rates, where a fork or a playback would count its original again. */
  forRates?: boolean;
  /** Where one run is needed, what to do with many instead. */
  forMany?: string;
};

/** Leaves out forks and playbacks, unless the caller asked for them or named nothing else. */
function countedInRates(
  members: Member[],
  { withReplays }: LoadOptions,
  skipped: Skipped[],
): Member[] {
  const originals = withReplays ? members : members.filter((member) => !member.own("replayed"));
  if (originals.length === 0 || originals.length === members.length) return members;
  const source = count(members.length - originals.length, "fork or playback", "forks or playbacks");
  skipped.push({ source, reason: "rates leave out what repeats another run, unless given --with-replays." });
  return originals;
}

async function hitBy(set: RunSet, condition: Condition, options: LoadOptions): Promise<Member[]> {
  if (!["=", "!="].includes(condition.operator)) throw refusal(condition, "write motif=NAME or motif!=NAME");
  const { scanSet, skippedBy } = await import("./findings.ts");
  const { hits, errors } = await scanSet(set, condition.value, options);
  set.skipped.push(...skippedBy({ skipped: [], errors }));
  const keys = new Set(hits.map(({ key }) => key));
  return set.members.filter(({ key }) => keys.has(key) === (condition.operator === "="));
}

/** The runs that a caller names, less those that the options leave out. */
export async function openRuns(runs: GivenRuns, options: LoadOptions, plan: Plan = {}): Promise<RunSet> {
  const { failed, since, turn, from, to, limit, onProgress = notebookProgress() } = options;
  const conditions = [options.where ?? []].flat().map(parseCondition);
  const isFiltered = failed || conditions.length > 0 || (since ?? turn ?? from ?? to) !== undefined;
  const isLimited = limit !== undefined && !plan.sorts;
  using stack = new DisposableStack();
  const set = stack.use(
    runs instanceof RunSet
      ? runs.with(runs.members, [...runs.skipped])
      : await RunSet.open(runs, await projectOf(options), {
        ...options,
        ...plan,
        onProgress,
        // What would be thrown away is neither held nor worked on.
        job: isLimited ? undefined : plan.job,
        whole: isFiltered && plan.whole === "all" ? "each" : plan.whole,
        unpriced: plan.unpriced && conditions.length === 0,
        enough: isLimited && !isFiltered ? limit : undefined,
      }),
  );
  const onFields = conditions.filter(({ name }) => name !== "motif");
  const tests = onFields.map((condition) => testOf(condition, plan.taken ? undefined : set.members));
  if (failed) tests.push(({ outcome }) => outcome?.success === false);
  let members = tests.length
    ? set.members.filter((member) => tests.every((test) => test(member)))
    : set.members;
  for (const condition of conditions.filter(({ name }) => name === "motif")) {
    members = await hitBy(set.with(members, set.skipped), condition, options);
  }
  if (plan.forRates) members = countedInRates(members, options, set.skipped);
  stack.move();
  return set.narrowedTo(isLimited ? members.slice(0, limit) : members);
}

/** One set, or for a stream one for each run, so that memory does not grow. `skipped` is whole once they end. */
export async function* setsOf(runs: GivenRuns, options: LoadOptions, skipped: Skipped[], plan: Plan = {}) {
  const isStream = Symbol.asyncIterator in Object(runs) && !(runs instanceof RunSet);
  const taken = isStream ? { ids: new Map(), keys: new Map() } : undefined;
  let left = options.limit;
  for await (const batch of isStream ? runs as AsyncIterable<Runs> : [runs]) {
    using set = await openRuns(batch, { ...options, limit: left }, { ...plan, taken });
    const known = set.skipped.length;
    for (const row of set.skipped) skipped.push(row);
    yield set;
    for (const row of set.skipped.slice(known)) skipped.push(row);
    if (left !== undefined && (left -= set.members.length) <= 0) break;
  }
  if (isStream) { for (const row of asArray(asObject(runs).skipped)) skipped.push(row as Skipped); }
}

/** A job's value for each run, a set at a time. */
export async function* mapRuns<Value>(
  runs: GivenRuns,
  job: Job<Value>,
  options: LoadOptions,
  skipped: Skipped[],
  plan: Pick<Plan, "forRates"> = {},
): AsyncGenerator<[Member, Value][]> {
  for await (
    const set of setsOf(runs, options, skipped, job.shared ? { ...plan, job } : { ...plan, whole: "each" })
  ) {
    yield await set.map(job);
  }
}

export async function* streamRuns(
  runs: GivenRuns,
  options: LoadOptions,
  skipped: Skipped[],
): AsyncGenerator<Trajectory> {
  for await (const set of setsOf(runs, options, skipped, { whole: "each" })) yield* set;
}

export async function collectRuns(
  runs: GivenRuns,
  options: LoadOptions = {},
  plan: Pick<Plan, "forRates"> = {},
): Promise<{ runs: Trajectory[]; skipped: Skipped[] }> {
  using set = await openRuns(runs, options, { ...plan, whole: "all" });
  const pairs = await set.map({ map: (run) => run });
  return { runs: pairs.map(([, run]) => run), skipped: set.skipped };
}

/** The set of a source's only run; an error if it has none or several. */
export async function openOneRun(
  run: GivenRuns,
  options: LoadOptions,
  plan: Plan = {},
): Promise<[RunSet, Trajectory]> {
  using stack = new DisposableStack();
  const set = stack.use(await openRuns(run, options, { ...plan, whole: "each" }));
  const name = [run].flat().every((item) => typeof item === "string") && [run].flat().join(" ") ||
    "The source";
  const [first, second] = set.members;
  if (second) {
    const how = first.source === undefined
      ? "Load them with loadTrajectories."
      : `Name one, as in ${runArgument(first)}; "hindcast ls" lists them.`;
    throw new HindcastError(
      `${name} holds several runs, and one is needed. ${[how, plan.forMany ?? []].flat().join(" ")}`,
    );
  }
  for await (const [, loaded] of set.runs()) {
    stack.move();
    return [set, loaded];
  }
  const cause = set.skipped.find(({ format }) => format) ?? set.skipped[0];
  const isFiltered = options.failed || options.since || options.where;
  throw cause
    ? new UnreadableInput(cause)
    : new HindcastError(`${name} holds no run${isFiltered ? " that matches" : ""}.`);
}

/** A source's only run. With `plan.unpriced` it has no costs, and the price list is not loaded. */
export async function oneRun(
  run: GivenRuns,
  options: LoadOptions = {},
  plan: Plan = {},
): Promise<Trajectory> {
  const [set, loaded] = await openOneRun(run, options, plan);
  set[Symbol.dispose]();
  return loaded;
}

/** A step by its number, or by anything that cites it, such as a hit or a suspect. */
export function stepIn(run: Trajectory, step: number | Pick<StepRef, "step">): Step {
  if (!isObject(step)) return stepAt(run, step as number);
  const { key = run.key, trajectory } = step as Partial<StepRef>;
  if (!key || key.split("~")[0] === run.key.split("~")[0]) return stepAt(run, step.step as number);
  throw new HindcastError(`That step is of run ${trajectory}, not of this ${run.id}.`);
}

/** A function that takes a run and a step also takes one thing that cites both, such as a hit. */
export function withStep<Rest extends unknown[]>(
  run: Runs,
  rest: unknown[],
  restLength: number,
): [step: number | StepRef, ...rest: Rest] {
  const citesStep = (value: unknown) => typeof asObject(value).step === "number";
  const hasStep = typeof rest[0] === "number" || citesStep(rest[0]) || rest.length > restLength ||
    !citesStep(run);
  return (hasStep ? rest : [run, ...rest]) as [number | StepRef, ...Rest];
}
