export type { SimpleEdits } from "../../fix/simple_fix.ts";
export { type DraftOptions, draftSuite } from "./draft.ts";
export type { SuiteOptions } from "./options.ts";
export type * from "./result.ts";
export * from "./suite.ts";
export type * from "./types.ts";
