export type { Annotated, Annotation } from "../../store/annotations.ts";
export type { JudgedStep, MotifTest } from "./agreement.ts";
export { annotate, type AnnotateOptions, removeAnnotation } from "./annotations.ts";
export type { MotifRate } from "./rate_result.ts";
export { motifRate, type MotifRateOptions } from "./motif_rate.ts";
export { testMotif, type TestMotifOptions } from "./test_motif.ts";
