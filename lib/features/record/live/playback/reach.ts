import { HindcastError } from "../../../../model/error.ts";
import { INTERCEPTED } from "../../../../store/run_file/records.ts";
import type { CapturePlan } from "../../start_capture.ts";
import type { PlaybackSource } from "./player.ts";

/** A call that no longer reaches the proxy by its recorded route would go straight upstream, and be paid for. */
export function checkReach(
  { run, recordedCalls }: PlaybackSource,
  { routes, interceptHosts }: CapturePlan,
): void {
  for (const { exchange: { via } } of recordedCalls.filter(({ isModelCall }) => isModelCall)) {
    const isLed = via === INTERCEPTED ? interceptHosts : routes.some(({ variable }) => variable === via);
    if (via === undefined || isLed) continue;
    const flag = via === INTERCEPTED ? "--intercept" : `--env ${via}`;
    throw new HindcastError(
      `Run ${run.id} was recorded with ${flag}. Give that again, or its calls would go upstream.`,
    );
  }
}
