export { type ExtractOptions, extractRun } from "./extract.ts";
export type { RunExtract } from "./parts.ts";
