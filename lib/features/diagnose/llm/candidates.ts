import * as z from "zod";
import { excerpt } from "../../../model/text.ts";
import type { Checked } from "../../../send/judge/judge.ts";
import type { QuotedStep } from "../../../send/judge/quote.ts";
import type { Chapter } from "../chapter.ts";
import { type JudgeSession, stepsOf } from "../judge_session.ts";
import type { Lead } from "../lead.ts";
import { confidence, sentence, upToThree } from "./fields.ts";

const INSTRUCTIONS =
  `You look for where an agent's run went wrong. You get its task, how it ended, and some or \
all of its steps. "hints" are steps that a simple statistical ranker suspects; it is wrong more often than not.
List up to three of "steps" where the agent made a mistake that could explain the ending, the likeliest first. \
List none if there is none. Prefer the step where a mistake was made to the steps where it shows. For each give:
- step: its number;
- quote: a few words copied exactly from that step's text, which show the mistake;
- why: one plain sentence on what is wrong with it;
- repaired: true if the agent later put it right, so that it did no harm;
- causedBy: the number of an earlier step whose instruction led the agent to it, or null;
- confidence: from 0 to 1, how likely it is to be the root cause.`;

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
export interface Listing {
  leads: Lead[];
  repaired: number[];
}

/** Models change a quote's spacing, escapes and quotation marks. */
function withoutSpacing(text: string): string {
  return text.toLowerCase().replace(/\\[nt]?|[\s"'`“”‘’]/g, "");
}

/** A quote may be shortened with dots, but its parts keep their order, and are no stray letters. */
function isQuoteOf(quote: string, text: string): boolean {
  const parts = quote.split(/\[?(?:\.{3}|…)\]?/).map(withoutSpacing).filter(Boolean);
  const whole = withoutSpacing(text);
  let end = 0;
  for (const part of parts) {
    const start = whole.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return parts.some((part) => part.length >= Math.min(parts.length + 1, whole.length));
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

function checkCandidates(candidates: Candidate[], steps: QuotedStep[]): Checked<Listing> {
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
  hints: number[],
): Promise<Listing | undefined> {
  const steps = session.steps(chapter);
  const { ending, ...known } = session.hindsight();
  const unseen = ending.filter(({ step }) => step > chapter.last);
  return session.awaitAnswer(
    stepsOf(chapter),
    session.judge.write!({
      instructions: INSTRUCTIONS,
      data: { ...known, hints, steps, ending: unseen },
      schema: z.object({ candidates: upToThree(candidate) }),
      check: ({ candidates }) => checkCandidates(candidates, steps),
    }),
  );
}
