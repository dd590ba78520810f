import * as z from "zod";
import { excerpt } from "../../../model/text.ts";
import type { Checked } from "../../../send/judge/judge.ts";
import { isQuoteOf } from "../../../send/judge/is_quote.ts";
import type { QuotedStep } from "../../../send/judge/quote.ts";
import type { Chapter } from "../chapter.ts";
import { type JudgeSession, stepsOf } from "../judge_session.ts";
import type { Lead } from "../lead.ts";
import { analysis, confidence, sentence, upTo } from "../../../send/judge/fields.ts";

const CANDIDATES = 5;

const INSTRUCTIONS =
  `You look for the root cause of an agent's failure. You get its task, how it ended, and some \
or all of its steps.
The root cause is the earliest step of the agent that was wrong, was never put right, and set the run on its way \
to the failure. It is where the mistake was made, not where it shows or is repeated. Typical ones are a plan or \
an instruction that departs from the task, a fact or figure that was made up or taken without a check, a misread \
result, code or a query that is wrong, a broken rule, and giving up too soon. An error that the agent recovered \
from is none, and nor is a sensible attempt that happened to find nothing.
In "analysis", say briefly what the task needed, why the ending is wrong, and how that traces back.
Then list the ${CANDIDATES} steps of the agent that a careful reader is likeliest to name as the root cause, the \
likeliest first; fewer only if no other could be it. They are rivals, not a chain of consequences: after your own \
choice, give the step that would be the cause if your account were wrong, and the earlier or later step that \
someone who shares your account might blame instead. For each give:
- step: its number;
- quote: a few words copied exactly from that step's text, which show the mistake;
- why: one plain sentence on what is wrong with it;
- repaired: true if the agent later put it right, so that it did no harm;
- causedBy: the number of an earlier step whose instruction led the agent to it, or null;
- confidence: the chance that it is the root cause. Together they come to at most 1.`;

const candidate = z.object({
  step: z.int(),
  quote: sentence,
  why: sentence,
  repaired: z.boolean(),
  causedBy: z.int().nullable().default(null),
  confidence,
});

type Candidate = z.infer<typeof candidate>;

/** The mistakes found in one chapter, and the steps that the judge cleared as repaired. */
export interface ChapterLeads {
  leads: Lead[];
  repaired: number[];
}

function faultOf({ step, quote, why, causedBy }: Candidate, steps: QuotedStep[]): string | undefined {
  const shown = steps.find((each) => each.step === step);
  if (!shown) return `step ${step} is out of range (${steps[0].step} to ${steps.at(-1)!.step})`;
  if (shown.by.startsWith("system")) return `step ${step} is the system prompt, not a step of the agent`;
  if (!isQuoteOf(quote, shown.text)) return `the quote "${excerpt(quote, 60)}" is not in step ${step}`;
  if (causedBy !== null && (causedBy < 0 || causedBy > step)) {
    return `step ${causedBy} cannot have caused step ${step}`;
  }
  if (!why.trim()) return `step ${step} has no reason`;
}

function leadOf({ step, confidence, why, quote, causedBy }: Candidate): Lead {
  const traced = causedBy === null || causedBy === step ? {} : { causedBy };
  return { step, score: confidence, why: excerpt(why, 400), quote: excerpt(quote, 200), ...traced };
}

function checkCandidates(candidates: Candidate[], steps: QuotedStep[]): Checked<ChapterLeads> {
  const verdicts = candidates.map((each) => faultOf(each, steps));
  const faults = verdicts.filter((fault) => fault !== undefined);
  const sound = candidates.filter((_, at) => !verdicts[at]);
  if (faults.length && !sound.length) return { faults };
  const leads = sound.filter((each) => !each.repaired).map(leadOf);
  const repaired = sound.filter((each) => each.repaired).map(({ step }) => step);
  return { value: { leads, repaired }, faults };
}

export function listCandidates(
  session: JudgeSession,
  chapter: Chapter,
): Promise<ChapterLeads | undefined> {
  const steps = session.steps(chapter);
  const { ending, ...known } = session.hindsight();
  const unseen = ending.filter(({ step }) => step > chapter.last);
  return session.awaitAnswer(
    stepsOf(chapter),
    session.judge.write!({
      instructions: INSTRUCTIONS,
      data: { ...known, steps, ending: unseen },
      schema: z.object({ analysis, candidates: upTo(CANDIDATES, candidate) }),
      check: ({ candidates }) => checkCandidates(candidates, steps),
    }),
  );
}
