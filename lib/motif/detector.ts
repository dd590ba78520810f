import { checkFields } from "../isolate/checks.ts";
import { HindcastError } from "../model/error.ts";
import type { Motif, Severity } from "../model/motif.ts";
import { severities } from "../model/severity.ts";
import { uniformStep } from "../model/steps.ts";
import type { Thresholds } from "../model/thresholds.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import type { UserFile } from "../store/user_files.ts";
import type { DeclarativeMotif } from "./declarative/types.ts";
import { type Findings, infoOf, type MotifInfo, scanRun } from "./scan_run.ts";
import { type ReplyScore, scoreReply } from "./score_reply.ts";

/** The copy of a longer run outlives V8's young generation, and then costs more than it saves. */
const MOST_COPIED_STEPS = 20_000;

/** A motif as plain data. Equal recipes give equal hits: `stamp` changes with any file that the code can read. */
export type Recipe =
  | { bundled: string; thresholds?: Thresholds }
  | { declared: DeclarativeMotif }
  | { file: UserFile; stamp: string; nonce?: string };

/** Runs a motif, in this process, in a child process or through a judge. */
export interface Detector extends AsyncDisposable {
  readonly info: MotifInfo;
  /** The motif itself if it runs in this process, so that many can share one pass over a run. */
  readonly local?: Motif;
  /** Absent if the motif cannot be made again from plain data. */
  readonly recipe?: Recipe;
  /** What was declared, for a motif that has no recipe because it asks a judge. */
  readonly declared?: DeclarativeMotif;
  /** Never rejects for a fault of the motif: that becomes an error row. */
  scan(run: Trajectory): Promise<Findings>;
  /** Judges `sample` in the place of the reply at `index`. Rejects if the motif fails. */
  score(run: Trajectory, index: number, sample: Step): Promise<ReplyScore>;
}

export function checkMotif(value: unknown): Motif {
  const types = {
    description: "string",
    advice: "string",
    detect: "function",
    expect: "function",
    cost: "function",
    end: "function",
  };
  const { name, detect, severity = "warning" } = checkFields(value, "motif", types);
  if (!detect) throw new HindcastError(`Motif ${name} needs a detect function.`);
  if (!severities.includes(String(severity) as Severity)) {
    throw new HindcastError(`The severity of motif ${name} must be error, warning or note, not ${severity}.`);
  }
  return value as Motif;
}

export function localDetector(motif: Motif): Detector {
  return {
    info: infoOf(motif),
    local: motif,
    scan: (run) => Promise.resolve(scanRun(run, [motif])),
    score: (run, index, sample) => Promise.try(() => scoreReply(run, index, sample, motif)),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

export async function detectAll(run: Trajectory, detectors: readonly Detector[]): Promise<Findings> {
  const elsewhere = detectors.filter(({ local }) => !local).map((detector) => detector.scan(run));
  const motifs = detectors.flatMap(({ local }) => local ?? []);
  // Steps of one layout scan faster, but a user's code must get them as they were loaded.
  const hasNoUserCode = motifs.length > 0 && detectors.every(({ local, recipe }) => !local || recipe);
  const isCopied = hasNoUserCode && run.steps.length <= MOST_COPIED_STEPS;
  const here = scanRun(isCopied ? { ...run, steps: run.steps.map(uniformStep) } : run, motifs);
  if (elsewhere.length === 0) return here;
  const parts = [here, ...await Promise.all(elsewhere)];
  return {
    hits: parts.flatMap(({ hits }) => hits).sort((a, b) => a.step - b.step),
    errors: parts.flatMap(({ errors }) => errors),
  };
}
