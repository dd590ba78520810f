import { HindcastError } from "../../../../model/error.ts";
import { stepAt } from "../../../../model/steps.ts";
import type { Trajectory } from "../../../../model/trajectory.ts";
import { createRedactor } from "../../../../redact/redact.ts";
import { INTERCEPTED } from "../../../../store/run_file/records.ts";
import { oneRun } from "../../../common/runs.ts";
import type { RecordOptions } from "../../options.ts";
import type { CapturePlan } from "../../start_capture.ts";
import type { PlaybackSource } from "./player.ts";
import { isSocketTurn, recordedCallsOf } from "./recorded_calls.ts";
import { Volatile } from "./volatile.ts";

/** A call that no longer reaches the proxy by its recorded route would go straight upstream, and be paid for. */
function checkRoutes({ run, recordedCalls }: PlaybackSource, { routes, interceptHosts }: CapturePlan): void {
  for (const { exchange: { via } } of recordedCalls.filter(({ isModelCall }) => isModelCall)) {
    const isRouted = via === INTERCEPTED ? interceptHosts : routes.some(({ variable }) => variable === via);
    if (via === undefined || isRouted) continue;
    const flag = via === INTERCEPTED ? "--intercept" : `--env ${via}`;
    throw new HindcastError(
      `Run ${run.id} was recorded with ${flag}. Give that again, or its calls would go upstream.`,
    );
  }
}

/** A fork may start at any step, or just past the last. */
function checkForkPoint({ run, recordedCalls }: PlaybackSource, step: number): void {
  if (step !== run.steps.length) stepAt(run, step);
  if (recordedCalls.some(isSocketTurn)) {
    throw new HindcastError(
      `Run ${run.id} cannot be forked: it used a WebSocket, which cannot go live midway. ` +
        "Record it again with --max-calls, which keeps an agent on HTTP.",
    );
  }
  if (!recordedCalls.some((recorded) => recorded.step.index < step && recorded.isStoredConversation)) return;
  throw new HindcastError(
    `Run ${run.id} cannot be forked at step ${step}: the provider holds its conversation, with all that came later.`,
  );
}

/** Loads a run, and checks that it can be played back or forked with these options. */
export async function openRecording(
  source: Trajectory | string,
  { cwd, ignore, fork }: RecordOptions,
  plan: CapturePlan,
): Promise<PlaybackSource> {
  const run = await oneRun(source, { cwd });
  const redact = createRedactor(plan.secrets());
  const recording = {
    run,
    recordedCalls: recordedCallsOf(run),
    volatile: new Volatile(redact, ignore),
    redact,
  };
  checkRoutes(recording, plan);
  if (fork) checkForkPoint(recording, fork.step);
  return recording;
}
