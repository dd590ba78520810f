import * as z from "zod";
import { excerpt } from "../../../model/text.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { Checked } from "../../../send/judge/judge.ts";
import type { JudgeSession } from "../judge_session.ts";
import type { Lead } from "../lead.ts";
import { confidence, sentence, upTo } from "../../../send/judge/fields.ts";

const STEP_TOKENS = 400;
const CONTEXT_TOKENS = 150;

const INSTRUCTIONS = `You choose where an agent's run went wrong. You get its task, how it ended, and the \
candidates that were found in its parts, each with the instruction that the agent was following and the steps \
that came next.
The root cause is the mistake that was never put right and without which the run would most likely have ended \
well. Leave out a candidate that was repaired. If one only did as another told it, the other is the cause.
Rank up to three candidates, the likeliest first. For each give its step, one plain sentence on why, and your \
confidence from 0 to 1.`;

const ranked = z.object({ step: z.int(), why: sentence, confidence });

/** The step that the judge traced a lead to, else the last thing that its agent was told. */
function instructionFor({ steps }: Trajectory, { step, causedBy }: Lead): Step | undefined {
  if (causedBy !== undefined) return steps[causedBy];
  return steps.findLast(({ index, thread, role }) =>
    index < step && thread === steps[step].thread && role === "user"
  );
}

function describe(session: JudgeSession, lead: Lead) {
  const { steps } = session.run;
  const instruction = instructionFor(session.run, lead);
  return {
    ...session.quote(steps[lead.step], STEP_TOKENS),
    suspicion: lead.why,
    quote: lead.quote,
    instruction: instruction && session.quote(instruction, CONTEXT_TOKENS),
    next: steps.slice(lead.step + 1, lead.step + 3).map((step) => session.quote(step, CONTEXT_TOKENS)),
  };
}

function checkRanking(ranking: z.infer<typeof ranked>[], finalists: readonly Lead[]): Checked<Lead[]> {
  const faults: string[] = [];
  const chosen = ranking.flatMap(({ step, why, confidence }) => {
    const lead = finalists.find((each) => each.step === step);
    if (!lead) faults.push(`step ${step} is not a candidate`);
    return lead ? [{ ...lead, score: confidence, why: excerpt(why, 400) || lead.why }] : [];
  });
  if (chosen.length) return { value: chosen, faults };
  return { faults: faults.length ? faults : ["no step was chosen"] };
}

/** One choice with all candidates side by side, in the order in which they happened. */
export function chooseAmong(session: JudgeSession, finalists: readonly Lead[]): Promise<Lead[] | undefined> {
  const candidates = finalists.toSorted((a, b) => a.step - b.step).map((lead) => describe(session, lead));
  return session.awaitAnswer(
    "The choice among candidates",
    session.judge.write!({
      instructions: INSTRUCTIONS,
      data: { ...session.hindsight(), candidates },
      schema: z.object({ ranking: upTo(3, ranked) }),
      check: ({ ranking }) => checkRanking(ranking, finalists),
    }),
  );
}
