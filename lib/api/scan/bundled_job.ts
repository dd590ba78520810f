import { withThresholds } from "../../../motifs/decisions/checks.ts";
import { builtinMotifs } from "../../../motifs/mod.ts";
import type { Job } from "../../load/jobs/job.ts";
import { serveJob } from "../../load/jobs/workers.ts";
import type { Motif } from "../../model/motif.ts";
import { uniformStep } from "../../model/steps.ts";
import { type MotifInfo, scanRun } from "../../motif/scan_run.ts";
import { type RunScan, runScanOf } from "../../motif/summary.ts";
import type { Config } from "../../store/config.ts";

export interface BundledScan {
  motifs: MotifInfo[];
  thresholds: Config["thresholds"];
}

export function bundledMotifs({ motifs, thresholds }: BundledScan): Motif[] {
  const known = withThresholds(builtinMotifs, thresholds);
  return motifs.flatMap(({ name, severity }) =>
    known.filter((motif) => motif.name === name).map((motif) => ({ ...motif, severity }))
  );
}

/** A scan with bundled motifs alone. A worker can find those by name, and they give a run the same hits every time. */
export function bundledScanJob(settings: BundledScan): Job<RunScan> {
  const motifs = bundledMotifs(settings);
  return {
    map: (run) => runScanOf(run, scanRun({ ...run, steps: run.steps.map(uniformStep) }, motifs)),
    unpriced: true,
    pure: {
      name: "scan",
      settings,
      startWorker: () => new Worker(import.meta.url, { type: "module" }),
    },
  };
}

if (import.meta.main) serveJob(bundledScanJob);
