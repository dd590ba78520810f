export { explain, type ExplainOptions } from "./explain.ts";
export type * from "./types.ts";
export { saveCause } from "./save.ts";
