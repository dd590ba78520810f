export * from "./mine.ts";
export type * from "./types.ts";
