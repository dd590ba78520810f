import type { ToolCall } from "../../model/trajectory.ts";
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
        const before = run.steps.slice(0, index);
        const score = scoreAgainstPassing(unlike, run, before, reply);
        const byRule = scoreReply(run, index, sample, rule);
        if (byRule.mistake) return byRule;
        // What `expect` names is right too, unless the run has done it already.
        const isNew = ({ name }: ToolCall) =>
          !before.some(({ toolCalls }) => toolCalls.some((call) => call.name === name));
        const prepares = byRule.expected && !score.mistake && reply.toolCalls.some(isNew);
        return { ...byRule, ...score, ...prepares && { expected: true } };
      }),
  };
}
