export { type BaselineOptions, saveBaseline } from "./baseline.ts";
export { diffDecisions, type DiffOptions } from "./diff.ts";
export type { RunProfile } from "./profile.ts";
export type { Course, CourseDecision } from "./runs/course.ts";
export type { Baseline, SavedBaseline, SavedCause } from "./side.ts";
export type { SummaryOptions } from "./sides.ts";
export type * from "./types.ts";
