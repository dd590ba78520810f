export { builtinMotifs } from "../../../motifs/mod.ts";
export type * from "../../motif/declarative/types.ts";
export type { IsolationOptions } from "../../isolate/sandbox.ts";
export type { MotifOptions, MotifSource } from "../../motif/open_motifs.ts";
export type * from "./listing.ts";
export { listMotifs, projectMotifs } from "./motifs.ts";
