export type { Annotated, Annotation } from "../../store/annotations.ts";
export type { JudgedStep, MotifTest } from "./agreement.ts";
export { annotate, type AnnotateOptions, testMotif, type TestMotifOptions } from "./annotations.ts";
