import { count } from "../../model/text.ts";
import { sum } from "../../stats/mean.ts";
import { type CiReport, gateReport, warningsOf } from "../gate/report.ts";
import { motifCases } from "../scan/gate.ts";
import type { TraceResult } from "./traced_run.ts";

export function traceVerdict({ runs, checks, hits }: TraceResult): string {
  const decisions = sum(runs.map((run) => run.decisions));
  const size = count(decisions, "decision") + (runs.length === 1 ? "" : ` of ${count(runs.length, "run")}`);
  if (decisions === 0) return "There are no decisions to check.";
  if (checks.length === 0) return `${size}.`;
  const grave = hits.filter(({ severity }) => severity === "error");
  const minor = hits.length - grave.length;
  if (grave.length === 0) {
    return `No problem in ${size}${minor ? `, and ${count(minor, "minor finding")}` : ""}.`;
  }
  const motifs = [...new Set(grave.map(({ motif }) => motif))];
  return `${count(grave.length, "problem")} in ${size}: ${motifs.join(", ")}.`;
}

export function traceReport(result: TraceResult): CiReport {
  const cases = motifCases(result.checks, result.hits, "error");
  const rows = result.checks.map((
    { name, severity },
    at,
  ) => [name, severity, `${cases[at].evidence.length}`]);
  const missing = !result.runs.some(({ decisions }) => decisions > 0)
    ? "no run has a decision"
    : result.checks.length === 0 && "every check is switched off";
  return gateReport(result, {
    command: "trace",
    verdict: traceVerdict(result),
    cases,
    table: { columns: ["check", "severity", "findings"], rows },
    notes: warningsOf(result.runs),
    fails: !result.healthy,
    unchecked: missing && `The gate has nothing to check: ${missing}.`,
  });
}
