export type { WatchOptions } from "./options.ts";
export type * from "./types.ts";
export * from "./watch.ts";
export * from "./list_alerts.ts";
