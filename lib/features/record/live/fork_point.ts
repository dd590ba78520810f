import { HindcastError } from "../../../model/error.ts";
import { stepAt } from "../../../model/steps.ts";
import type { PlaybackSource } from "./playback/player.ts";
import { isSocketTurn } from "./playback/recorded_calls.ts";

/** A fork may start at any step, or just past the last. */
export function checkForkPoint({ run, recordedCalls }: PlaybackSource, step: number): void {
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
