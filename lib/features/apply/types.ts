import type { RequestChange } from "../../fix/types.ts";
import type { RunCitation } from "../../model/trajectory.ts";

/** One change of a fix, and where in the source it belongs. */
export interface PlacedChange extends RequestChange {
  /** `found` has its edits in the patch, `present` is in the source already, and `manual` is left to you. */
  status: "found" | "present" | "manual";
  /** Each as `path:line`. If there were several for one edit, these are the places to choose from. */
  places: string[];
  /** For `manual`, why. */
  reason?: string;
}

/** A fix as a patch to the agent's source. */
export interface SourcePatch {
  /** Always `patch`. */
  kind: "patch";
  /** The experiment's id. */
  experiment: string;
  /** The fix's name. */
  fix: string;
  /** Whether it is the experiment's best fix, which is the one that is taken when none is named. */
  isBest: boolean;
  /** The files, folders and lines that the search kept to, as they were given. */
  in: string[];
  /** What the fix changes. */
  changes: PlacedChange[];
  /** A unified diff from the project's root, as `git apply` takes it. Empty if there is nothing to change. */
  patch: string;
  /** The files that were written. None is, unless `write` was set and no change is `manual`. */
  written: string[];
  /** What the reader should know. */
  notes: string[];
}

/** Whether a recorded agent sends what an experiment proved. */
export interface FixCheck extends RunCitation {
  /** Always `fix-check`. */
  kind: "fix-check";
  /** The experiment's id. */
  experiment: string;
  /** The fix's name. */
  fix: string;
  /** Whether all of the changes were sent. */
  sent: boolean;
  /** Each change, with the first reply whose request had it. */
  changes: (RequestChange & { step?: number })[];
}
