export type { FixSource } from "../../fix/open_fix.ts";
export type { SendingOptions } from "../../send/sender.ts";
export { experiment, type ExperimentOptions } from "./experiment.ts";
export type { SamplingOptions } from "./open_sampler.ts";
export { replay, type ReplayOptions } from "./replay.ts";
export * from "./request_at.ts";
export * from "./saved.ts";
export type * from "./types.ts";
