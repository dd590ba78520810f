import * as z from "zod";
import type { Hit, Severity } from "../../model/motif.ts";
import { severities } from "../../model/severity.ts";
import { count } from "../../model/text.ts";
import type { MotifInfo } from "../../motif/scan_run.ts";
import { atLeast, type ScanResult } from "../../motif/summary.ts";
import { interval } from "../../render/format.ts";
import { flag } from "../common/options.ts";
import { type Case, type CiReport, gateReport, warningsOf } from "../gate/report.ts";

export const failOn = flag("<severity>", "exit 1 at this severity or above", z.enum(severities));

/** A case for each motif, so that a build's history can follow it. */
export function motifCases(motifs: MotifInfo[], hits: Hit[], floor: Severity): Case[] {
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

/** It fails on a hit of severity `floor` or above. */
export function scanReport(scan: ScanResult, floor: Severity = "error"): CiReport {
  const { runs, motifs, hits } = scan;
  const grave = hits.filter(({ severity }) => atLeast(severity, floor)).length;
  const rows = motifs.filter((motif) => motif.hits).map(({ name, severity, hits, share }) => [
    name,
    severity,
    String(hits),
    `${share.runs} of ${share.of}`,
    interval(share.rate, "percent"),
  ]);
  return gateReport(scan, {
    command: "scan",
    verdict:
      `${count(motifs.length, "motif")} found ${count(hits.length, "hit")} in ${count(runs.length, "run")}` +
      (hits.length ? `, ${grave} of them at severity ${floor}${floor === "error" ? "" : " or above"}.` : "."),
    cases: motifCases(motifs, hits, floor),
    table: { columns: ["motif", "severity", "hits", "runs", "share (95% interval)"], rows },
    notes: warningsOf(runs),
    fails: grave > 0,
    unchecked: (!runs.some(({ steps }) => steps > 0) || !motifs.length) && "The gate has nothing to check.",
  });
}
