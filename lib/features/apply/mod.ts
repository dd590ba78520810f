export { applyFix } from "./apply.ts";
export type { ApplyOptions } from "./options.ts";
export type * from "./types.ts";
export { verifyFix } from "./verify.ts";
