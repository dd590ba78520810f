import { HindcastError } from "../../../model/error.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import { applyFix } from "../../../fix/apply_fix.ts";
import { parseRequest } from "../../../wire/request.ts";
import type { RecordedCall } from "../live/playback/recorded_calls.ts";

/** Refuses, before anything is spent, a fix that fails or that changes no recorded request from `step` on. */
export async function checkFixChanges(
  fix: FixRunner,
  recordedCalls: RecordedCall[],
  step: number,
): Promise<void> {
  const later = recordedCalls.filter((recorded) => recorded.isModelCall && recorded.step.index >= step);
  for (const recorded of later) {
    const original = parseRequest(recorded.request())!;
    const { request } = await applyFix(original, fix);
    if (request.text !== original.text || request.url !== original.url) return;
  }
  throw new HindcastError(`The fix ${fix.info.name} changes nothing in the requests from step ${step} on.`);
}
