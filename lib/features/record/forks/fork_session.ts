// What the two fork tests share: running the tries, and accounting for them.

import { resolve } from "node:path";
import { HindcastError } from "../../../model/error.ts";
import { withoutUndefined } from "../../../model/json.ts";
import { totalSpending, type UsageAndCost } from "../../../model/summary.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { notebookProgress } from "../../common/display.ts";
import { oneRun } from "../../common/runs.ts";
import type { Spent } from "../../replay/types.ts";
import { planCommand } from "../capture_command.ts";
import { Children } from "../child.ts";
import { type Live, openLive } from "../live/open_live.ts";
import { recordTry } from "../tries.ts";
import { estimateForks } from "./estimate.ts";
import { checkFixChanges } from "./idle_fix.ts";
import { type Branch, runForkTrials, type Tried } from "./trials.ts";
import type { ForkTestOptions } from "./types.ts";

const DEFAULT_REPEAT = 30;

type Command = string | string[];
type Branches = [control: Branch, ...candidates: Branch[]];

async function liveSpending(path: string, cwd: string): Promise<UsageAndCost[]> {
  const { steps } = await oneRun(path, { cwd });
  return steps.filter(({ call }) => call && !call.played).map(({ usage, cost }) => ({ usage, cost }));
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
    return this.children.stoppedBy ? "aborted" : this.live.callLimit.isExceeded ? "cap" : undefined;
  }

  async attempt({ step, fix }: Branch): Promise<Tried | undefined> {
    const { callLimit } = this.live;
    // With no call left, a try would run the agent's tools for nothing.
    if (callLimit.calls >= callLimit.maxCalls) callLimit.take();
    if (this.stopped || this.#isOver) return undefined;
    const { cwd = ".", env = {}, check, setup, onOutput = () => {} } = this.options;
    const { rewriter, ...next } = this.live.nextTry({ step, fixes: fix ? [fix] : [] });
    const tryPlan = { ...next, spoiled: () => rewriter.refusal ?? rewriter.failure };
    const options = { cwd: resolve(cwd), env, check, setup, onOutput, onCheckOutput: onOutput };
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

/** `branchesOf` names the forks to compare. A dry run gives arms with no tries. */
export async function compareForks(
  fork: { run: Trajectory; step: number },
  command: Command,
  options: ForkTestOptions,
  branchesOf: (live: Live) => Branches,
): Promise<Awaited<ReturnType<typeof runForkTrials>> & { spent: Spent }> {
  const { repeat = DEFAULT_REPEAT, check, dryRun, signal, onProgress = notebookProgress() } = options;
  if (check === undefined && !dryRun) {
    throw new HindcastError(
      "Forks are compared by a check: give a command that exits 0 if the task was done.",
    );
  }
  await using live = await openLive({ ...options, fork }, await planCommand(command, { ...options, repeat }));
  const { recording, callLimit, fixes } = live;
  const { recordedCalls } = recording!;
  for (const fix of fixes) await checkFixChanges(fix, recordedCalls, fork.step);
  const [control, ...candidates] = branchesOf(live);
  const steps = [control, ...candidates].map(({ step }) => step);
  if (!dryRun) live.announce(options.setup !== undefined, Math.min(...steps));

  await using children = new Children(signal);
  const session = new ForkSession(live, children, command, options);
  const progress = { unit: "tries", done: 0, total: repeat * (1 + candidates.length) };
  const attempt = async (branch: Branch) => {
    const tried = await session.attempt(branch);
    if (tried) onProgress({ ...progress, done: ++progress.done });
    return tried;
  };
  const arms = await runForkTrials({
    control,
    candidates,
    repeat: dryRun ? 0 : repeat,
    attempt,
    calls: () => callLimit.calls,
  });

  const unused = fixes.filter(({ info }) => callLimit.calls > 0 && !session.applied.has(info.name));
  const spent = withoutUndefined({
    calls: callLimit.calls,
    ...totalSpending(session.spending),
    stopped: session.stopped,
    estimate: dryRun ? estimateForks(recordedCalls, steps, repeat, callLimit.maxCalls) : undefined,
    notes: [
      ...session.notes,
      ...live.idleEdits(),
      ...unused.map(({ info }) => `${info.name} changed no call in any try.`),
      ...dryRun
        ? [
          `That is if each try goes on as long as the recording did. The cap is ${callLimit.maxCalls} calls.`,
        ]
        : [],
    ],
  });
  return { ...arms, spent };
}
