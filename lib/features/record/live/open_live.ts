// Turns the options of `run`, `proxy` and the fork tests into what steers their tries.

import { HindcastError } from "../../../model/error.ts";
import { count } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import type { CapturePlan } from "../start_capture.ts";
import { checkForkPoint } from "./fork_point.ts";
import { closeFixes, type LiveFixes, openLiveFixes } from "./open_fixes.ts";
import { CallLimit } from "./call_limit.ts";
import { RequestRewriter } from "./request_rewriter.ts";
import { type PlaybackSource, Player } from "./playback/player.ts";
import { checkReach } from "./playback/reach.ts";
import { standInKeys } from "./playback/stand_in_keys.ts";
import { isSocketTurn, recordedCallsOf } from "./playback/recorded_calls.ts";
import { Volatile } from "./playback/volatile.ts";
import type { TryPlan } from "../tries.ts";
import { createRedactor } from "../../../redact/redact.ts";
import { idleEditsOf } from "../../../fix/simple_fix.ts";
import { ownId } from "../../../model/run_name.ts";
import { readConfig } from "../../../store/config.ts";
import type { ProjectOptions } from "../../../store/project.ts";
import { oneRun } from "../../common/runs.ts";
import type { PlaybackOptions } from "./options.ts";

const DEFAULT_MAX_CALLS = 200;

type LiveOptions = LiveFixes & PlaybackOptions & ProjectOptions;

/** How one try differs from what the options ask for. */
interface Variant {
  step?: number;
  fixes?: FixRunner[];
}

export class Live implements AsyncDisposable {
  #told = new Set<string>();

  constructor(
    readonly plan: CapturePlan,
    readonly fixes: FixRunner[],
    readonly callLimit: CallLimit,
    private readonly fixSources: LiveFixes["fixes"],
    readonly recording?: PlaybackSource,
    readonly forkStep?: number,
  ) {}

  /** Every try would repeat the same notes, so each is given once. */
  #noteOnce = (message: string): void => {
    if (!this.#told.has(message)) this.plan.onNote(message);
    this.#told.add(message);
  };

  /** Says what is about to happen, before the agent's tools run again. `step` is that of the earliest fork. */
  announce(hasSetup: boolean, step = this.forkStep): void {
    const { recording, callLimit: { maxCalls }, plan } = this;
    if (!recording) return;
    const played = count(
      recording.recordedCalls.filter((recorded) => recorded.step.index < step!).length,
      "call",
    );
    const what = step === undefined
      ? `Playing back run ${recording.run.id}.`
      : `Forking run ${recording.run.id} at step ${step}: ${played} played back, then at most ${maxCalls} live in all.`;
    const reset = hasSetup ? "" : "; --setup can reset what they change";
    plan.onNote(`${what} The agent's own tools run again, for real${reset}.`);
    const earlier = new Set(recording.recordedCalls.flatMap(({ step }) => step.call?.fixes ?? []));
    for (const { info } of this.fixes) earlier.delete(info.name);
    if (step !== undefined && earlier.size > 0) {
      plan.onNote(
        `It was recorded under ${[...earlier].join(", ")}, which live calls get only if you name it.`,
      );
    }
  }

  nextTry(
    { step = this.forkStep, fixes = this.fixes }: Variant = {},
  ): Required<TryPlan> & { rewriter: RequestRewriter } {
    const { plan, callLimit, recording } = this;
    const { variables } = plan;
    const player = recording && new Player(recording, this.#noteOnce, step);
    const asIfRewritten = this.fixes.some(({ info }) => info.rewrites && !info.conditional);
    const rewriter = new RequestRewriter({
      fixes,
      asIfRewritten,
      variables,
      player,
      callLimit,
      onNote: this.#noteOnce,
    });
    const isPlayback = recording !== undefined && step === undefined;
    const playsSockets = isPlayback && recording.recordedCalls.some(isSocketTurn);
    const details = {
      ...plan.details,
      taskId: plan.details.taskId ?? recording?.run.taskId,
      forkedFrom: recording && step !== undefined
        ? { trajectory: ownId(recording.run), key: recording.run.key, step }
        : undefined,
    };
    return {
      rewriter,
      plan: { ...plan, details, steer: rewriter.steer, playsSockets, ...isPlayback && { onCall() {} } },
      env: isPlayback ? standInKeys(recording.recordedCalls, variables) : {},
      spoiled: () => rewriter.refusal,
      isLast: () => callLimit.isExceeded || player?.fault !== undefined,
      summary: () => [
        ...player
          ? [`Played back ${player.played} of ${count(recording.recordedCalls.length, "recorded call")}.`]
          : [],
        ...fixes.map(({ info: { name } }) =>
          `${name} changed ${count(rewriter.changed.get(name) ?? 0, "call")}.`
        ),
      ],
    };
  }

  /** A sentence for each edit that changed none of the live calls, if there were any. */
  idleEdits(): string[] {
    return this.callLimit.calls > 0 ? idleEditsOf(this.fixSources) : [];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return closeFixes(this.fixes);
  }
}

async function openRecording(source: Trajectory | string, options: LiveOptions, plan: CapturePlan) {
  const run = await oneRun(source, { cwd: options.cwd });
  const redact = createRedactor(plan.secrets);
  const recording = {
    run,
    recordedCalls: recordedCallsOf(run),
    volatile: new Volatile(redact, options.ignore),
    redact,
  };
  checkReach(recording, plan);
  return recording;
}

export async function openLive(options: LiveOptions, plan: CapturePlan): Promise<Live> {
  const { playback, fork, hints = [], fixes = [] } = options;
  if (playback !== undefined && (fork || [hints, fixes].flat().length > 0)) {
    throw new HindcastError("Playback calls no model, so it takes no fix, hint or fork. Use a fork alone.");
  }
  const maxCalls = options.maxCalls ??
    (fork && ((await readConfig(plan.store)).maxCalls ?? DEFAULT_MAX_CALLS));
  const source = playback ?? fork?.run;
  const recording = source === undefined ? undefined : await openRecording(source, options, plan);
  if (fork) checkForkPoint(recording!, fork.step);
  return new Live(
    plan,
    await openLiveFixes(options, plan.onNote),
    new CallLimit(maxCalls),
    fixes,
    recording,
    fork?.step,
  );
}
