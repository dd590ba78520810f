export type { Firing, HintTest } from "./firings.ts";
export { testHint } from "./hints.ts";
