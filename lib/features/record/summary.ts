import { count } from "../../model/text.ts";
import type { CapturePlan } from "./start_capture.ts";
import { endpointVariables } from "./environment.ts";
import type { RecordedRun } from "./runs.ts";

/** What was recorded, in a sentence. `isChecked` is false where the outcomes were posted. */
export function describeRuns(runs: RecordedRun[], isChecked = true): string {
  const calls = count(runs.reduce((sum, run) => sum + run.calls, 0), "call");
  const lost = runs.filter(({ failure }) => failure);
  if (lost.length > 0) {
    const which = runs.length === 1 ? `run ${lost[0].id}` : `${lost.length} of ${runs.length} runs`;
    return `Relayed ${calls}, but could not save ${which} in full: ${lost[0].failure}.`;
  }
  const judged = runs.filter(({ outcome }) => outcome);
  const passed = judged.filter(({ outcome }) => outcome!.success).length;
  const isOne = runs.length === 1;
  const where = isOne ? `as run ${runs[0].id}` : `in ${count(runs.length, "run")}`;
  const checked = isOne ? `the check ${passed ? "passed" : "failed"}` : `${passed} passed the check`;
  const verdict = isChecked ? checked : `${count(judged.length, "outcome")} came`;
  return `Recorded ${calls} ${where}${judged.length ? `; ${verdict}` : ""}.`;
}

/** Why a command may have made no call through the proxy, and what to try. */
export function adviceOnNoCalls({ variables, routes, interceptHosts }: CapturePlan): string {
  const candidates = endpointVariables(variables, routes).slice(0, 6);
  return [
    "NO CALLS WERE RECORDED: nothing reached the proxy.",
    candidates.length > 0
      ? `  These variables look like endpoints. Try: ${candidates.map((name) => `--env ${name}`).join(", ")}`
      : "  If a variable of your own holds the endpoint, name it with --env NAME.",
    interceptHosts
      ? "  If the agent calls a host that is not a known provider's, name it with --intercept-host."
      : "  If the URL is fixed in code, or a settings file or .env overrides the environment, use --intercept.",
  ].join("\n");
}
