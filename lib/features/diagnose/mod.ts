export * from "./diagnose.ts";
export * from "./evaluate.ts";
export * from "./judged_stages.ts";
export * from "./stages.ts";
