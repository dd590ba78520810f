export type { JudgedStep, MotifTest } from "../features/annotations/agreement.ts";
export type { ListedMotif, MotifList } from "../features/motifs/listing.ts";
export type { SessionList, SessionResult, SessionRow } from "../features/session/findings.ts";
export type { Annotated, Annotation } from "../store/annotations.ts";
export type { Created } from "../store/user_files.ts";
export * from "../features/annotations/annotations.ts";
export * from "../features/motifs/motif_files.ts";
export * from "../features/session/sessions.ts";
export * from "../features/skills/skills.ts";
