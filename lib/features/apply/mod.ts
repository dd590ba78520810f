export { applyFix, type ApplyOptions } from "./apply.ts";
export type * from "./types.ts";
export { verifyFix } from "./verify.ts";
