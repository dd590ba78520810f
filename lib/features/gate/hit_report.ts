import type { TraceResult } from "../trace/traced_run.ts";
import type { Hit, Severity } from "../../model/motif.ts";
import { count } from "../../model/text.ts";
import type { MotifInfo } from "../../motif/scan_run.ts";
import { atLeast, type ScanResult } from "../../motif/summary.ts";
import { traceVerdict } from "../diff/view/wording.ts";
import { interval } from "../../render/format.ts";
import { type Case, type CiReport, warningsOf } from "./case.ts";

type Content = Omit<CiReport, "status">;

/** A case for each motif, so that a build's history can follow it. */
function motifCases(motifs: MotifInfo[], hits: Hit[], floor: Severity): Case[] {
  const hitsOf = Map.groupBy(hits, ({ motif }) => motif);
  return motifs.map(({ name, severity, description, advice = "" }) => {
    const found = hitsOf.get(name) ?? [];
    return {
      name,
      status: found.length && atLeast(severity, floor) ? "failed" : "passed",
      message: `${description.replace(/[^.]$/, "$&.")} ${advice}`.trim(),
      evidence: found.map(({ trajectory, step, note }) => `${trajectory}, step ${step}: ${note}`),
    };
  });
}

export function scanContent({ runs, motifs, hits }: ScanResult, floor: Severity): Content {
  const grave = hits.filter(({ severity }) => atLeast(severity, floor)).length;
  const rows = motifs.filter((motif) => motif.hits).map(({ name, severity, hits, share }) => [
    name,
    severity,
    String(hits),
    `${share.runs} of ${share.of}`,
    interval(share.rate, "percent"),
  ]);
  return {
    command: "scan",
    verdict:
      `${count(motifs.length, "motif")} found ${count(hits.length, "hit")} in ${count(runs.length, "run")}` +
      (hits.length ? `, ${grave} of them at severity ${floor}${floor === "error" ? "" : " or above"}.` : "."),
    cases: motifCases(motifs, hits, floor),
    table: { columns: ["motif", "severity", "hits", "runs", "share (95% interval)"], rows },
    notes: warningsOf(runs),
  };
}

export function traceContent(result: TraceResult): Content {
  const cases = motifCases(result.checks, result.hits, "error");
  const rows = result.checks.map((
    { name, severity },
    at,
  ) => [name, severity, String(cases[at].evidence.length)]);
  return {
    command: "trace",
    verdict: traceVerdict(result),
    cases,
    table: { columns: ["check", "severity", "findings"], rows },
    notes: warningsOf(result.runs),
  };
}
