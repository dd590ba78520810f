import { type RunScan, runScanOf } from "../../motif/summary.ts";
import { type MotifTask, serveMotifTask } from "./motif_job.ts";

export const scanTask: MotifTask<RunScan> = {
  name: "scan",
  valueOf: runScanOf,
  unpriced: true,
  startWorker: () => new Worker(import.meta.url, { type: "module" }),
};

if (import.meta.main) serveMotifTask(scanTask);
