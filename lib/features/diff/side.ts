import type { Member } from "../../catalog/member.ts";
import type { Hit, Severity } from "../../model/motif.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Findings, MotifError } from "../../motif/scan_run.ts";
import { labelled, type RunProfile } from "./profile.ts";
import { type Course, courseOf, withoutText } from "./runs/course.ts";
import type { DiffBase } from "./types.ts";

export const BASELINE_FORMAT = "hindcast-baseline";
export const BASELINE_VERSION = 1;

/** A summary of some runs that stands in for them in a diff. It holds none of their text. */
export interface Baseline {
  /** Marks a baseline file. */
  format: "hindcast-baseline";
  /** The version of that format. */
  version: number;
  /** The motifs that the runs were scanned with. */
  motifs: { name: string; severity: Severity }[];
  /** Each run's counts. */
  runs: RunProfile[];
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
  taskId?: string;
  /** The first hit of each motif. */
  examples: Hit[];
}

/** One side of a diff, which keeps only a summary of each run, so that a large set can stream through. */
export class Side {
  readonly runs: SideRun[] = [];
  readonly skipped: Skipped[] = [];
  readonly errors: MotifError[] = [];
  readonly warnings: DiffBase["warnings"] = [];
  #course?: () => Course;

  constructor(private readonly scannedWith: Baseline["motifs"]) {}

  static of({ motifs, runs, course }: Baseline): Side {
    const side = new Side(motifs);
    for (const profile of runs) side.runs.push({ profile, examples: [] });
    if (course) side.#course = () => course;
    return side;
  }

  /** `hits` are the first of each motif. */
  add(run: Member, profile: RunProfile, { hits, errors }: Findings): void {
    const { id, taskId, warnings } = run;
    this.runs.push({ profile: labelled(profile, run), id, taskId, examples: hits });
    this.errors.push(...errors);
    if (warnings) this.warnings.push({ id, warnings });
    this.#course = undefined;
  }

  /** A lone run is compared step by step. */
  setLoneRun(run: Trajectory): void {
    this.#course = () => courseOf(run);
  }

  /** The motifs whose counts can be trusted: one that threw may have missed hits. */
  get motifs(): Baseline["motifs"] {
    const failed = new Set(this.errors.map(({ motif }) => motif));
    return this.scannedWith.filter(({ name }) => !failed.has(name));
  }

  /** Defined when the side is a single run. */
  course(): Course | undefined {
    return this.#course?.();
  }

  baseline(): Baseline {
    const course = this.course();
    return {
      format: BASELINE_FORMAT,
      version: BASELINE_VERSION,
      motifs: this.motifs.map(({ name, severity }) => ({ name, severity })),
      runs: this.runs.map(({ profile }) => profile),
      ...course ? { course: withoutText(course) } : {},
    };
  }
}

/** The motifs that ran on both sides, at the severity that they have now. */
export function sharedMotifs(before: Side, after: Side): Baseline["motifs"] {
  const earlier = new Set(before.motifs.map(({ name }) => name));
  return after.motifs.filter(({ name }) => earlier.has(name));
}
