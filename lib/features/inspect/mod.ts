export { type InspectOptions, inspectRun } from "./inspect.ts";
export type { RunInspection } from "./view/run.ts";
export type { StepInspection } from "./view/step.ts";
export type { StepsInspection } from "./view/transcript.ts";
export type { PairedTurn, TurnChange } from "./beside.ts";
export type { BesideInspection } from "./view/beside.ts";
