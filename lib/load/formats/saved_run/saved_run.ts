import { isTrajectory } from "../../../model/steps.ts";
import { eachRun, firstItems } from "../../each_run.ts";
import { withFailures } from "../../failures.ts";
import type { Format } from "../../format.ts";

/** A run that was written out by `inspect --json` or `JSON.stringify`. It keeps the format that it came from. */
export const savedRun: Format = {
  detect: (input) => firstItems(input).some(isTrajectory),
  async *read(input) {
    const { parseRun } = await import("./schema.ts");
    yield* eachRun(
      input,
      ({ value, where }) => isTrajectory(value) ? [withFailures(parseRun(value, where))] : undefined,
    );
  },
};
