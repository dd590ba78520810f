import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import type { Hit, Severity } from "../../model/motif.ts";
import { severities } from "../../model/severity.ts";
import { count } from "../../model/text.ts";
import type { MotifInfo } from "../../motif/scan_run.ts";
import { atLeast, type ScanResult } from "../../motif/summary.ts";
import { interval, percent } from "../../render/format.ts";
import { flag } from "../common/options.ts";
import { type Case, type CiReport, gateReport, warningsOf } from "../gate/report.ts";

export const failOn = flag("<severity>", "exit 1 at this severity or above", z.enum(severities));

function parseShare(text: string): number {
  const [, amount, isPercent] = /^\s*(\d*\.?\d+)\s*(%)?\s*$/.exec(text) ?? [];
  const share = Number(amount) / (isPercent ? 100 : 1);
  // A bare 1 could be meant as one run or as 1%, and would allow every run.
  if (share < 1 || (isPercent && share === 1)) return share;
  throw new HindcastError("It must be a share of the runs, such as 2% or 0.02.");
}

export const allow = flag(
  { usage: "<rate>", parse: parseShare },
  "exit 1 only if more than this share of runs has such a hit, such as 2%",
  z.number().min(0).max(1),
);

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

/** It fails if more than the `allowed` share of runs has a hit of severity `floor` or above. */
export function scanReport(scan: ScanResult, floor: Severity = "error", allowed = 0): CiReport {
  const { runs, motifs, hits } = scan;
  const graveHits = hits.filter(({ severity }) => atLeast(severity, floor));
  const [grave, runsHit] = [graveHits.length, new Set(graveHits.map(({ trajectory }) => trajectory)).size];
  const fails = runsHit > allowed * runs.length + 1e-9;
  const share = allowed > 0 && grave > 0
    ? ` They are in ${percent(runsHit / runs.length)} of the runs, and ${percent(allowed)} may have one.`
    : "";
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
      (hits.length
        ? `, ${grave} of them at severity ${floor}${floor === "error" ? "" : " or above"}.`
        : ".") +
      share,
    cases: motifCases(motifs, hits, floor).map((each): Case => fails ? each : { ...each, status: "passed" }),
    table: { columns: ["motif", "severity", "hits", "runs", "share (95% interval)"], rows },
    notes: warningsOf(runs),
    fails,
    unchecked: (!runs.some(({ steps }) => steps > 0) || !motifs.length) && "The gate has nothing to check.",
  });
}
