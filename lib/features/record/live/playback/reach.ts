import { HindcastError } from "../../../../model/error.ts";
import { INTERCEPTED } from "../../../../store/run_file/records.ts";
import type { CapturePlan } from "../../start_capture.ts";
import type { Recording } from "./player.ts";

/** A call that is not led to the proxy as it was in the recording would go straight upstream, and be paid for. */
export function checkReach({ run, tracks }: Recording, { routes, interceptHosts }: CapturePlan): void {
  for (const { exchange: { via } } of tracks.filter(({ isModelCall }) => isModelCall)) {
    const isLed = via === INTERCEPTED ? interceptHosts : routes.some(({ variable }) => variable === via);
    if (via === undefined || isLed) continue;
    const flag = via === INTERCEPTED ? "--intercept" : `--env ${via}`;
    throw new HindcastError(
      `Run ${run.id} was recorded with ${flag}. Give that again, or its calls would go upstream.`,
    );
  }
}
