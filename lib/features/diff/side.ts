import type { Hit, Severity } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { Cause, Precedent } from "../explain/types.ts";
import type { RunProfile } from "./profile.ts";
import type { Course } from "./runs/course.ts";
import type { DiffBase } from "./types.ts";

export const BASELINE_FORMAT = "hindcast-baseline";
export const BASELINE_VERSION = 2;

/** A cause of failure, as a baseline keeps it. */
export interface SavedCause {
  /** A digest of its name. */
  name: string;
  /** A digest of its motif. */
  motif: string;
  /** How many runs it explained. */
  runs: number;
}

/** A summary of some runs that stands in for them in a diff. It holds none of their text. */
export interface Baseline {
  /** Marks a baseline file. */
  format: "hindcast-baseline";
  /** The version of that format. */
  version: number;
  /** The motifs that the runs were scanned with. A digest changes when its motif is edited. */
  motifs: { name: string; severity: Severity; digest?: string }[];
  /** Each run's counts. */
  runs: RunProfile[];
  /** The causes of their failures, as `explain` finds them with no judge. */
  causes?: SavedCause[];
  /** What explains a task that later stops passing. */
  precedent?: Precedent;
  /** For a single run, its decisions in order. */
  course?: Course;
}

/** A baseline that was just written. */
export interface SavedBaseline extends Baseline {
  /** Names the result's view. */
  kind: "baseline";
  /** Its file. */
  path: string;
  /** The motifs that threw or could not run, and so are not in it. */
  errors: MotifError[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

/** A run of a diff. One from a baseline has only its profile. */
export interface SideRun {
  profile: RunProfile;
  id?: string;
  key?: string;
  taskId?: string;
  /** With no id, the start of what was asked. */
  task?: string;
  variant?: string;
  /** Why it failed. */
  reason?: string;
  /** The first hit of each motif. */
  examples: Hit[];
}

/** One side of a diff, which keeps only a summary of each run, so that a large set can stream through. */
export interface Side extends Pick<DiffBase, "warnings" | "errors" | "skipped"> {
  runs: SideRun[];
  scannedWith: Baseline["motifs"];
  /** What must be said of how it was read. */
  notes?: string[];
  past?: Pick<Baseline, "causes" | "precedent">;
  /** Absent for a baseline, and for runs that cannot be read twice. */
  explain?: (earlier?: Precedent) => Promise<{ causes: Cause[]; precedent(): Precedent }>;
  /** Set when the side is a single run, which can be compared step by step. */
  course?: Course;
}

/** The motifs whose counts can be trusted: one that threw may have missed hits. */
export function trustedMotifs({ scannedWith, errors }: Side): Baseline["motifs"] {
  const failed = new Set(errors.map(({ motif }) => motif));
  return scannedWith.filter(({ name }) => !failed.has(name));
}

/** The new side's motifs, by how the old side had them. Only the `shared` ones can be compared. */
export function motifsByHistory(
  before: Side,
  after: Side,
): Record<"shared" | "edited" | "added", Baseline["motifs"]> {
  const earlier = new Map(trustedMotifs(before).map((motif) => [motif.name, motif]));
  const groups = Object.groupBy(trustedMotifs(after), ({ name, digest }) => {
    const old = earlier.get(name);
    return !old ? "added" : old.digest && digest && old.digest !== digest ? "edited" : "shared";
  });
  return { shared: [], edited: [], added: [], ...groups };
}

/** The motifs that ran alike on both sides, at the severity that they have now. */
export function sharedMotifs(before: Side, after: Side): Baseline["motifs"] {
  return motifsByHistory(before, after).shared;
}
