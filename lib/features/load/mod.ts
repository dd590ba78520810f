export type { Cited, LoadOptions, LogRecord, Runs, Source } from "../common/load_options.ts";
export * from "./load.ts";
