export type { Annotated, Annotation } from "../../store/annotations.ts";
export type { JudgedStep, MotifTest } from "./agreement.ts";
export { annotate, type AnnotateOptions, removeAnnotation } from "./annotations.ts";
export { testMotif, type TestMotifOptions } from "./test_motif.ts";
