export type { MotifError, MotifInfo } from "../../motif/scan_run.ts";
export type { MotifSummary, RunShare, ScannedRun, ScanResult } from "../../motif/summary.ts";
export { scanMotif, type ScanOptions } from "./scan.ts";
export type { ClusterOptions } from "../common/cluster_options.ts";
