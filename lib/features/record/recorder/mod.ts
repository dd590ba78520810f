export { openRecorder } from "./open_recorder.ts";
export type * from "./types.ts";
