import { HindcastError } from "../../../model/error.ts";
import { stepAt } from "../../../model/steps.ts";
import type { Recording } from "./playback/player.ts";
import { isSocketTurn } from "./playback/tape.ts";

/** A fork may start at any step, or just past the last. */
export function checkForkPoint({ run, tracks }: Recording, step: number): void {
  if (step !== run.steps.length) stepAt(run, step);
  if (tracks.some(isSocketTurn)) {
    throw new HindcastError(
      `Run ${run.id} cannot be forked: it used a WebSocket, which cannot go live midway. ` +
        "Record it again with --max-calls, which keeps an agent on HTTP.",
    );
  }
  if (!tracks.some((track) => track.step.index < step && track.isStoredConversation)) return;
  throw new HindcastError(
    `Run ${run.id} cannot be forked at step ${step}: the provider holds its conversation, with all that came later.`,
  );
}
