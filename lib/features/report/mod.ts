export { type ReportOptions, writeReport } from "./report.ts";
export type { Report } from "./view.ts";
