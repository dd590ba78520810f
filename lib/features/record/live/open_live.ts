// Sets up the fixes, playback and cap on calls that `run`, `proxy` and the fork tests apply to their tries.

import type { FixRunner } from "../../../fix/fix_runner.ts";
import { Prices } from "../../../load/prices.ts";
import { HindcastError } from "../../../model/error.ts";
import { ownId } from "../../../model/run_name.ts";
import { count } from "../../../model/text.ts";
import { Cap, MOST_CALLS_UNDER_MAX_COST, type PriceOf } from "../../../send/cap.ts";
import { readConfig } from "../../../store/config.ts";
import type { RecordOptions } from "../options.ts";
import type { CapturePlan } from "../start_capture.ts";
import type { TryPlan } from "../tries.ts";
import { closeFixes, openLiveFixes } from "./open_fixes.ts";
import { openRecording } from "./playback/open_recording.ts";
import { type PlaybackSource, Player } from "./playback/player.ts";
import { isSocketTurn } from "./playback/recorded_calls.ts";
import { standInKeys } from "./playback/stand_in_keys.ts";
import { RequestRewriter } from "./request_rewriter.ts";

const DEFAULT_MAX_CALLS = 200;

interface LiveTry extends Required<TryPlan> {
  rewriter: RequestRewriter;
  /** Whether further tries would be pointless. */
  isLast(): boolean;
  summary(): string[];
}

export class Live implements AsyncDisposable {
  #told = new Set<string>();

  constructor(
    readonly plan: CapturePlan,
    readonly fixes: FixRunner[],
    readonly callLimit: Cap,
    private readonly priceOf: PriceOf,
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
    const played = recording.recordedCalls.filter((recorded) => recorded.step.index < step!).length;
    const what = step === undefined
      ? `Playing back run ${recording.run.id}.`
      : `Forking run ${recording.run.id} at step ${step}: ${count(played, "call")} played back, ` +
        `then at most ${maxCalls} live in all.`;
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

  nextTry(step = this.forkStep, fixes = this.fixes): LiveTry {
    const { plan, callLimit, priceOf, recording } = this;
    const { variables } = plan;
    const onNote = this.#noteOnce;
    const player = recording && new Player(recording, onNote, step);
    const asIfRewritten = this.fixes.some(({ info }) => info.rewrites && !info.conditional);
    const rewriter = new RequestRewriter({
      fixes,
      taskId: plan.details.taskId ?? recording?.run.taskId,
      asIfRewritten,
      variables,
      player,
      callLimit,
      priceOf,
      onNote,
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
      isLast: () => callLimit.refusal !== undefined || player?.fault !== undefined,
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
    return this.callLimit.calls > 0 ? this.fixes.flatMap((fix) => fix.idleEdits?.() ?? []) : [];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return closeFixes(this.fixes);
  }
}

export async function openLive(options: RecordOptions, plan: CapturePlan): Promise<Live> {
  const { playback, fork, hints = [], fixes = [] } = options;
  if (playback !== undefined && (fork || [hints, fixes].flat().length > 0)) {
    throw new HindcastError("Playback calls no model, so it takes no fix, hint or fork. Use a fork alone.");
  }
  const config = await readConfig(plan.store);
  const fallback = options.maxCost === undefined ? DEFAULT_MAX_CALLS : MOST_CALLS_UNDER_MAX_COST;
  const maxCalls = options.maxCalls ?? (fork && (config.maxCalls ?? fallback));
  const cap = new Cap(maxCalls, options.maxCost ?? (fork && config.maxCost));
  const prices = new Prices(config.prices);
  const source = playback ?? fork?.run;
  const recording = source === undefined ? undefined : await openRecording(source, options, plan);
  const runners = await openLiveFixes(options, plan.onNote);
  return new Live(plan, runners, cap, (call) => prices.of(call), recording, fork?.step);
}
