import { append } from "../model/append.ts";
import { withoutUndefined } from "../model/json.ts";
import type { Hit, Severity } from "../model/motif.ts";
import type { Interval, Skipped } from "../model/result.ts";
import { severities } from "../model/severity.ts";
import type { Spending } from "../send/judge/judge.ts";
import { sum } from "../stats/mean.ts";
import { wilson } from "../stats/wilson.ts";
import { ranked } from "./ranking.ts";
import type { Findings, MotifError, MotifInfo } from "./scan_run.ts";

const EXAMPLES = 3;

/** A run that a scan read. */
export interface ScannedRun {
  /** The id that its hits cite. */
  id: string;
  /** Its key. */
  key: string;
  /** Its file or URL. */
  source?: string;
  /** How many steps it has. */
  steps: number;
  /** Its outcome, where that is known. */
  success?: boolean;
  /** What it cost in US dollars, where that is known. */
  cost?: number;
  /** What was skipped while loading it. */
  warnings?: string[];
}

/** How many of some runs a motif hit. */
export interface RunShare {
  /** The runs with at least one hit. */
  runs: number;
  /** The runs in all. */
  of: number;
  /** Their ratio, with its Wilson interval. */
  rate: Interval;
}

export function shareOf(runs: number, of: number): RunShare {
  return { runs, of, rate: wilson(runs, of) };
}

/** One motif's record over a scan. */
export interface MotifSummary extends MotifInfo {
  /** How many steps it hit. */
  hits: number;
  /** Its share of all runs. */
  share: RunShare;
  /** Its share of the failed runs, if there are any. */
  failed?: RunShare;
  /** Its share of the successful runs, if there are any. */
  succeeded?: RunShare;
  /** True if it is commoner in failed runs beyond chance, false if it is about as common in successful ones. */
  goesWithFailure?: boolean;
  /** The US dollars that its hits wasted, where it can tell. */
  cost?: number;
  /** The best hits to open, each from another run. */
  examples: Hit[];
}

/** What a scan found. */
export interface ScanResult {
  /** Names the result's view. */
  kind: "scan";
  /** Every run that was read. */
  runs: ScannedRun[];
  /** Every motif that ran, ranked: first what goes with failure, then what wastes most runs or money. */
  motifs: MotifSummary[];
  /** Every hit, by run and step. */
  hits: Hit[];
  /** The motifs that threw or could not run. */
  errors: MotifError[];
  /** The inputs that did not load. */
  skipped: Skipped[];
  /** What the judge spent on motifs asked in words, or in a dry run would spend. */
  judge?: Spending & { name: string; dryRun: boolean };
}

/** One run's part of a scan. */
export interface RunScan extends Findings {
  run: ScannedRun;
}

export function atLeast(severity: Severity, floor: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(floor);
}

type RunHits = Pick<RunScan, "run" | "hits">;

function wasted(hits: Hit[]): number {
  return sum(hits.map(({ cost = 0 }) => cost));
}

/** `hitRuns` are the runs that the motif hit, each with those hits. */
function summarizeMotif(
  info: MotifInfo,
  hitRuns: RunHits[],
  byOutcome: Map<boolean | undefined, RunScan[]>,
  total: number,
): MotifSummary {
  const shareWhere = (success: boolean) => {
    const runs = byOutcome.get(success);
    return runs && shareOf(hitRuns.filter(({ run }) => run.success === success).length, runs.length);
  };
  // A failed run shows what the mistake costs, and a dense one is quick to read.
  const harm = ({ success }: ScannedRun) => success === undefined ? 1 : success ? 0 : 2;
  const best = hitRuns.toSorted((a, b) =>
    harm(b.run) - harm(a.run) || wasted(b.hits) - wasted(a.hits) ||
    b.hits.length / b.run.steps - a.hits.length / a.run.steps
  );
  return withoutUndefined({
    ...info,
    hits: sum(best.map(({ hits }) => hits.length)),
    share: shareOf(hitRuns.length, total),
    failed: shareWhere(false),
    succeeded: shareWhere(true),
    cost: wasted(hitRuns.flatMap(({ hits }) => hits)) || undefined,
    examples: best.slice(0, EXAMPLES).map(({ hits }) => hits[0]),
  });
}

/** `broken` lists the motifs that could not start at all. */
export function summarizeScan(
  scans: RunScan[],
  motifs: MotifInfo[],
  skipped: Skipped[],
  broken: MotifError[],
): ScanResult {
  const byMotif = new Map<string, RunHits[]>();
  for (const { run, hits } of scans) {
    for (const [name, own] of Map.groupBy(hits, ({ motif }) => motif)) {
      append(byMotif, name, { run, hits: own });
    }
  }
  const byOutcome = Map.groupBy(scans, ({ run }) => run.success);
  return {
    kind: "scan",
    runs: scans.map(({ run }) => run),
    motifs: ranked(
      motifs.map((info) => summarizeMotif(info, byMotif.get(info.name) ?? [], byOutcome, scans.length)),
      sum(scans.map(({ run }) => run.cost ?? 0)),
    ),
    hits: scans.flatMap(({ hits }) => hits),
    errors: [...broken, ...scans.flatMap(({ errors }) => errors)],
    skipped,
  };
}
