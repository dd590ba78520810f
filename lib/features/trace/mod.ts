export type { Thresholds } from "../../model/thresholds.ts";
export { decisionChecks } from "./checks.ts";
export * from "./decisions.ts";
export { trace, type TraceOptions } from "./trace.ts";
export type { TracedRun, TraceResult } from "./traced_run.ts";
export type { TraceNode } from "./tree.ts";
