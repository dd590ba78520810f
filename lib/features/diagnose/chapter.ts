import type { StepRange } from "../../model/trajectory.ts";

/** Consecutive whole steps that a judge reads at once. */
export interface Chapter extends StepRange {
  /** Its estimated size. A step too large for a chapter counts as a full one: only its head and tail are read. */
  tokens: number;
}

/** Four warning signs, each from 0 (absent) to 1, as they stand at the end of a chapter. */
export interface WarningSigns {
  /** Something failed and has not been put right. */
  unfixedError: number;
  /** The agent misread or ignored part of what it was asked. */
  misreadTask: number;
  /** The agent has left its plan, or goes round in circles. */
  drift: number;
  /** The agent relies on something that it has not checked. */
  unverified: number;
}

/** A chapter with the state of the run at its end. */
export interface RatedChapter extends Chapter {
  /** From 1, on track, down to 0, beyond saving. */
  health: number;
  /** What lowers it. */
  signs: WarningSigns;
  /** The facts on the memory card that goes to the next chapter, beside these numbers: the failures still open. */
  card: string[];
  /** Who rated it. A chapter for which a remote judge gave no sound answer is rated `offline`. */
  judge: string;
}
