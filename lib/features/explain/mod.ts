export { explain, type ExplainOptions } from "./explain.ts";
export type * from "./types.ts";
export type { JudgedMistake, JudgedMotif, JudgedReport, PatternCheck, PromptRule } from "./judged/types.ts";
export { saveCause } from "./save.ts";
