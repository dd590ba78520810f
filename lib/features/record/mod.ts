export * from "./forks/forks.ts";
export type * from "./forks/types.ts";
export type { LiveFixes } from "./live/open_fixes.ts";
export type { CaptureOptions, PlaybackOptions, PlayingOptions, RecordOptions } from "./options.ts";
export type { RecordingProxy } from "./open_proxy.ts";
export * from "./record.ts";
export * from "./recorder/mod.ts";
export type { RecordedRun } from "./runs.ts";
