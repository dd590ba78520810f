export { actionOf } from "./action.ts";
export { admitsTrouble, successClaim } from "./claims.ts";
export { closingWords } from "./closing.ts";
export { failureOf } from "./failure.ts";
export { ledgerOf } from "./ledger.ts";
export { wasNeverShown } from "./mentions.ts";
export { isTestPath } from "./programs.ts";
export type * from "./types.ts";
export { isPolling, isTransient } from "./waiting.ts";
