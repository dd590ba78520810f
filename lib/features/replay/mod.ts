export type * from "./types.ts";
export { experiment, type ExperimentOptions } from "./experiment.ts";
export type { SamplingOptions } from "./open_sampler.ts";
export { replay, type ReplayOptions } from "./replay.ts";
export { type RecordedRequest, requestAt } from "./request_at.ts";
export { listExperiments, listReplays, loadExperiment, loadReplay } from "./saved.ts";
