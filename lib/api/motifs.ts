export { builtinMotifs } from "../../motifs/mod.ts";
export type { DeclarativeMotif, StepPattern } from "../motif/declarative/types.ts";
export type { IsolationOptions } from "../isolate/sandbox.ts";
export type { MotifError, MotifInfo } from "../motif/scan_run.ts";
export type { MotifSummary, RunShare, ScannedRun, ScanResult } from "../motif/summary.ts";
export type { FixSource } from "../fix/open_fix.ts";
export { type MotifOptions, type MotifSource, projectMotifs } from "../motif/open_motifs.ts";
export * from "../features/mine/mine.ts";
