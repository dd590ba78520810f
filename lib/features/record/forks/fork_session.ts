// What the two fork tests share: running the tries, and accounting for them.

import { applyFix } from "../../../fix/apply_fix.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import { HindcastError } from "../../../model/error.ts";
import { withoutUndefined } from "../../../model/json.ts";
import { totalSpending, type UsageAndCost } from "../../../model/summary.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import { parseRequest } from "../../../wire/request.ts";
import { notebookProgress } from "../../common/display.ts";
import { oneRun } from "../../common/runs.ts";
import type { Estimate, Spent } from "../../replay/types.ts";
import { planCommand } from "../capture_command.ts";
import { Children } from "../child.ts";
import { type Live, openLive } from "../live/open_live.ts";
import type { RecordedCall } from "../live/playback/recorded_calls.ts";
import { recordTry } from "../tries.ts";
import { type Branch, runForkTrials, type Tried } from "./trials.ts";
import type { ForkTestOptions } from "./types.ts";

const DEFAULT_REPEAT = 30;

type Command = string | string[];

async function liveSpending(path: string, cwd: string): Promise<UsageAndCost[]> {
  const { steps } = await oneRun(path, { cwd });
  return steps.filter(({ call }) => call && !call.played).map(({ usage, cost }) => ({ usage, cost }));
}

/** Refuses, before anything is spent, a fix that fails or that changes no recorded request from `step` on. */
async function checkFixChanges(fix: FixRunner, modelCalls: RecordedCall[], step: number): Promise<void> {
  for (const recorded of modelCalls.filter((recorded) => recorded.step.index >= step)) {
    const original = parseRequest(recorded.request())!;
    const { request } = await applyFix(original, fix);
    if (request.text !== original.text || request.url !== original.url) return;
  }
  throw new HindcastError(`The fix ${fix.info.name} changes nothing in the requests from step ${step} on.`);
}

/** What `repeat` forks at each step would spend, if they go on as long as the recording did. */
function estimateForks(replies: Step[], steps: number[], repeat: number, maxCalls: number): Estimate {
  const live = steps.flatMap((from) => replies.filter(({ index }) => index >= from));
  const calls = Math.min(maxCalls, live.length * repeat);
  const scale = calls / (live.length || 1);
  const { usage = { input: 0, output: 0 }, cost } = totalSpending(live);
  return withoutUndefined({
    calls,
    usage: { input: Math.round(usage.input * scale), output: Math.round(usage.output * scale) },
    cost: live.some(({ call }) => call?.played) || cost === undefined ? undefined : cost * scale,
  });
}

class ForkSession {
  readonly notes: Set<string> = new Set();
  readonly spending: UsageAndCost[] = [];
  readonly applied: Set<string> = new Set();
  #hasJudged = false;
  #isOver = false;

  constructor(
    readonly live: Live,
    readonly children: Children,
    readonly command: Command,
    readonly options: ForkTestOptions,
  ) {}

  get stopped(): Spent["stopped"] {
    return this.children.stoppedBy ? "aborted" : this.live.callLimit.refusal?.reason;
  }

  async attempt({ step, fix }: Branch): Promise<Tried | undefined> {
    const { callLimit } = this.live;
    // With no call left, a try would run the agent's tools for nothing.
    const refusal = callLimit.refuseIfSpent();
    if (refusal?.reason === "cost") this.notes.add(refusal.message);
    if (this.stopped || this.#isOver) return undefined;
    const { cwd = ".", onOutput = () => {} } = this.options;
    const { rewriter, ...next } = this.live.nextTry(step, fix ? [fix] : []);
    const tryPlan = { ...next, spoiled: () => rewriter.refusal ?? rewriter.failure };
    const options = { ...this.options, onOutput };
    const { runs, spoiled, fault } = await recordTry(this.children, this.command, tryPlan, options);
    for (const { path } of runs) if (path) this.spending.push(...await liveSpending(path, cwd));
    if (fault && !this.#hasJudged) throw fault;
    if (fault) this.#end(fault.message);
    for (const name of rewriter.changed.keys()) this.applied.add(name);
    const passed = runs[0]?.outcome?.success;
    this.#hasJudged ||= passed !== undefined;
    if (!this.#hasJudged && tryPlan.isLast() && !this.stopped) this.#end("No more tries were made.");
    return { runs: runs.map(({ id }) => id), passed, spoiled: this.stopped ? undefined : spoiled };
  }

  #end(why: string): void {
    this.notes.add(why);
    this.#isOver = true;
  }
}

/** `branchesOf` names the forks to compare, the control first. A dry run gives arms with no tries. */
export async function compareForks(
  fork: { run: Trajectory; step: number },
  command: Command,
  options: ForkTestOptions,
  branchesOf: (live: Live) => Branch[],
): Promise<Awaited<ReturnType<typeof runForkTrials>> & { spent: Spent }> {
  const { repeat = DEFAULT_REPEAT, check, dryRun, signal, onProgress = notebookProgress() } = options;
  if (check === undefined && !dryRun) {
    throw new HindcastError(
      "Forks are compared by a check: give a command that exits 0 if the task was done.",
    );
  }
  await using live = await openLive({ ...options, fork }, await planCommand(command, { ...options, repeat }));
  const { recording, callLimit, fixes } = live;
  const modelCalls = recording!.recordedCalls.filter(({ isModelCall }) => isModelCall);
  for (const fix of fixes) await checkFixChanges(fix, modelCalls, fork.step);
  const branches = branchesOf(live);
  const steps = branches.map(({ step }) => step);
  if (!dryRun) live.announce(options.setup !== undefined, Math.min(...steps));

  await using children = new Children(signal);
  const session = new ForkSession(live, children, command, options);
  const progress = { unit: "tries", done: 0, total: repeat * branches.length };
  const attempt = async (branch: Branch) => {
    const tried = await session.attempt(branch);
    if (tried) onProgress({ ...progress, done: ++progress.done });
    return tried;
  };
  const arms = await runForkTrials(branches, dryRun ? 0 : repeat, attempt, callLimit);

  const unused = fixes.filter(({ info }) => callLimit.calls > 0 && !session.applied.has(info.name));
  const idle = unused.map(({ info }) => `${info.name} changed no call in any try.`);
  const notes = [...session.notes, ...live.idleEdits(), ...idle];
  const { calls, maxCalls } = callLimit;
  if (dryRun) {
    notes.push(`That is if each try goes on as long as the recording did. The cap is ${maxCalls} calls.`);
  }
  const spent = withoutUndefined({
    calls,
    ...totalSpending(session.spending),
    stopped: session.stopped,
    estimate: dryRun ? estimateForks(modelCalls.map(({ step }) => step), steps, repeat, maxCalls) : undefined,
    notes,
  });
  return { ...arms, spent };
}
