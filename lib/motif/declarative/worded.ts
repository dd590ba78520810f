import { HindcastError } from "../../model/error.ts";
import type { Motif } from "../../model/motif.ts";
import { citationOf } from "../../model/run_name.ts";
import { askAboutSteps } from "../../send/judge/ask_steps.ts";
import type { OpenedJudge } from "../../send/judge/judge.ts";
import type { Detector } from "../detector.ts";
import { infoOf, scanRun } from "../scan_run.ts";
import { scoreReply } from "../score_reply.ts";

const YES = 0.5;

/** A motif asked in words. Only the steps that `pattern` hits go to the judge. */
export function wordedDetector(pattern: Motif, question: string, judge: OpenedJudge): Detector {
  return {
    info: infoOf(pattern),
    async scan(run) {
      const { hits, errors } = scanRun(run, [pattern]);
      const { answers, problems } = await askAboutSteps(judge, run, hits.map(({ step }) => step), question);
      const chances = new Map(answers.map(({ step, probability }) => [step, probability]));
      const judged = hits.flatMap((hit) => {
        const chance = chances.get(hit.step) ?? 0;
        return chance < YES
          ? []
          : { ...hit, note: `${hit.note} (judged ${Math.round(chance * 100)}% likely)` };
      });
      const unanswered = problems.map((problem) => ({ ...citationOf(run), motif: pattern.name, ...problem }));
      return { hits: judged, errors: [...errors, ...unanswered] };
    },
    async score(run, index, sample) {
      const score = scoreReply(run, index, sample, pattern);
      if (!score.mistake) return score;
      const steps = [...run.steps.slice(0, index), { ...sample, index, thread: run.steps[index].thread }];
      const { answers, problems } = await askAboutSteps(judge, { ...run, steps }, [index], question);
      if (!answers.length) throw new HindcastError(`The judge gave no answer: ${problems[0]?.message}`);
      return { ...score, mistake: answers[0].probability >= YES };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
