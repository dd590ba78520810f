// The vocabulary that the bundled motifs and the diagnosis share.

export { type Action, actionOf } from "./action.ts";
export { admitsTrouble } from "./claims.ts";
export { failureOf } from "./failure.ts";
export { isTestPath } from "./programs.ts";
