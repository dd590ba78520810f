import { diffFails, traceFails } from "./fails.ts";
import type { TraceResult } from "../trace/traced_run.ts";
import type { Diff } from "../diff/types.ts";
import { HindcastError } from "../../model/error.ts";
import type { Severity } from "../../model/motif.ts";
import { scanFails } from "../scan/gate.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { CiReport } from "./case.ts";
import { diffContent } from "./diff_report.ts";
import { scanContent, traceContent } from "./hit_report.ts";

type Gated = ScanResult | TraceResult | Diff;

function contentOf(
  result: Gated,
  failOn: Severity,
  strict: boolean,
): [Omit<CiReport, "status">, () => boolean] {
  switch (result?.kind) {
    case "scan":
      return [scanContent(result, failOn), () => scanFails(result, failOn)];
    case "trace":
      return [traceContent(result), () => traceFails(result)];
    case "run-diff":
    case "set-diff":
      return [diffContent(result, strict), () => diffFails(result, strict)];
    default:
      throw new HindcastError("Only a scan, a trace or a diff can gate a build.");
  }
}

/** The report takes its status from the gate itself, so that it never disagrees with the exit status. */
export function reportOf(
  result: Gated,
  { failOn = "error", strict = false }: { failOn?: Severity; strict?: boolean },
): CiReport {
  const [content, fails] = contentOf(result, failOn, strict);
  const notes = [
    ...result.errors.map(({ motif, message }) => `Motif ${motif} failed: ${message}`),
    ...result.skipped.map(({ source, reason }) => `Skipped ${source}: ${reason}`),
    ...content.notes,
  ];
  try {
    return { ...content, notes, status: fails() ? "failed" : "passed" };
  } catch (error) {
    if (!(error instanceof HindcastError)) throw error;
    const gate = { name: "gate", status: "error" as const, message: error.message, evidence: [] };
    return { ...content, notes, status: "error", verdict: error.message, cases: [gate, ...content.cases] };
  }
}
