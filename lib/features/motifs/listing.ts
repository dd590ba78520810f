import type { MotifError, MotifInfo } from "../../motif/scan_run.ts";

/** A motif that can be named. */
export interface ListedMotif extends MotifInfo {
  /** Its file; absent for a bundled one. */
  path?: string;
  /** False if the config switches it off. */
  enabled: boolean;
  /** How many steps are annotated for it. */
  annotations: number;
}

/** The bundled motifs and the project's own. */
export interface MotifList {
  /** Names the result's view. */
  kind: "motifs";
  /** The project's own first. */
  motifs: ListedMotif[];
  /** Those that do not load. */
  errors: MotifError[];
}
