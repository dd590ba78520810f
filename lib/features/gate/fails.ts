import { gateFails } from "../scan/gate.ts";
import type { TraceResult } from "../trace/traced_run.ts";
import type { Diff } from "../diff/types.ts";

export function traceFails(trace: TraceResult): boolean {
  const missing = !trace.runs.some(({ decisions }) => decisions > 0)
    ? "no run has a decision"
    : trace.checks.length === 0 && "every check is switched off";
  return gateFails(trace, !trace.healthy, missing && `The gate has nothing to check: ${missing}.`);
}

export function diffFails(diff: Diff, strict = false): boolean {
  return gateFails(diff, diff.failed || (strict && diff.material), diff.unchecked);
}
