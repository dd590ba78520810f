import { scoreAgainstPassing } from "../contrast/compile.ts";
import { type Detector, localDetector } from "../detector.ts";
import { scoreReply } from "../score_reply.ts";
import { compileMotif } from "./compile.ts";
import type { DeclarativeMotif } from "./types.ts";

/** Runs a motif that asks no question. */
export function declaredDetector(declared: DeclarativeMotif): Detector {
  const [detector, { unlike }] = [localDetector(compileMotif(declared)), declared];
  if (!unlike) return detector;
  const rule = compileMotif({ ...declared, unlike: undefined });
  return {
    ...detector,
    score: (run, index, sample) =>
      Promise.try(() => {
        const reply = { ...sample, index, thread: run.steps[index].thread };
        const score = scoreAgainstPassing(unlike, run, run.steps.slice(0, index), reply);
        const byRule = scoreReply(run, index, sample, rule);
        return byRule.mistake ? byRule : { ...byRule, ...score };
      }),
  };
}
