import { HindcastError } from "../../../model/error.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import { applyFix } from "../../../fix/apply_fix.ts";
import { parseRequest } from "../../../wire/request.ts";
import type { Track } from "../live/playback/tape.ts";

/** Refuses, before anything is spent, a fix that fails or that changes no recorded request from `step` on. */
export async function checkFixChanges(fix: FixRunner, tracks: Track[], step: number): Promise<void> {
  const later = tracks.filter((track) => track.isModelCall && track.step.index >= step);
  for (const track of later) {
    const original = parseRequest(track.request())!;
    const { request } = await applyFix(original, fix);
    if (request.text !== original.text || request.url !== original.url) return;
  }
  throw new HindcastError(`The fix ${fix.info.name} changes nothing in the requests from step ${step} on.`);
}
