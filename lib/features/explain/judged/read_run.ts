import * as z from "zod";
import { stepRefOf } from "../../../model/run_name.ts";
import { excerpt } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { analysis, sentence, upTo } from "../../../send/judge/fields.ts";
import { isQuoteOf } from "../../../send/judge/is_quote.ts";
import type { Checked } from "../../../send/judge/judge.ts";
import { clip, type QuotedStep } from "../../../send/judge/quote.ts";
import type { JudgeQuestions } from "../../common/judge_questions.ts";
import { fitSteps } from "./fit_steps.ts";
import { linesThatFit, numbered, promptLines } from "./prompt_lines.ts";
import type { JudgedMistake } from "./types.ts";

const TASK_TOKENS = 1_500;
const REASON_TOKENS = 500;

const INSTRUCTIONS =
  `You review one run of an AI agent. You get its outcome if that is known, the numbered lines \
of its system prompt, and its steps. […] marks text that was cut.
In "analysis", say briefly what the task needed and whether the agent delivered it.
"mistake" is the agent's first mistake that it never put right and that harmed the result. Give the step where it \
was made, not where it shows. A slip that the agent recovered from is none. If the run failed, give the likeliest \
cause that the steps show. Give null if the run succeeded, or if they show no such mistake: do not invent one.
- step: the number of a step of the agent;
- quote: a few words copied exactly from that step's text, which show the mistake;
- why: one plain sentence on what is wrong with it;
- kind: what the agent did wrong, in under twelve words that would fit other tasks too.
"breaches" lists each line of the system prompt that gives a rule which the agent clearly broke, whatever the \
outcome, with the first step that broke it, a quote from that step, and why. Most runs have none.`;

const evidence = z.object({ step: z.int(), quote: sentence, why: sentence });

const answer = z.object({
  analysis,
  mistake: evidence.extend({ kind: sentence }).nullable(),
  breaches: upTo(8, evidence.extend({ line: z.int() })).default([]),
});

/** What a judge made of one run. */
export interface Reading {
  run: Trajectory;
  /** The lines of its system prompt that the judge saw. */
  lines: string[];
  mistake?: JudgedMistake & { kind: string };
  breaches: (JudgedMistake & { line: string })[];
}

function faultOf({ step, quote, why }: z.infer<typeof evidence>, run: Trajectory, shown: QuotedStep[]) {
  const text = shown.find((each) => each.step === step)?.text;
  if (text === undefined || run.steps[step].role === "user") return `step ${step} is no step of the agent`;
  if (!isQuoteOf(quote, text)) return `the quote "${excerpt(quote, 60)}" is not in step ${step}`;
  if (!why.trim()) return `step ${step} has no reason`;
}

function checkReading(
  given: z.infer<typeof answer>,
  run: Trajectory,
  lines: string[],
  shown: QuotedStep[],
): Checked<Reading> {
  const cite = ({ step, why, quote }: z.infer<typeof evidence>): JudgedMistake => (
    { ...stepRefOf(run, step), why: excerpt(why, 400), quote: excerpt(quote, 200) }
  );
  const found = run.outcome?.success ? null : given.mistake;
  const fault = found && faultOf(found, run, shown);
  if (fault) return { faults: [fault] };
  const faults: string[] = [];
  const breaches = given.breaches.flatMap((breach) => {
    const line = lines[breach.line - 1];
    const fault = line ? faultOf(breach, run, shown) : `the system prompt has no line ${breach.line}`;
    if (fault) faults.push(fault);
    return fault ? [] : { ...cite(breach), line };
  });
  const mistake = found ? { ...cite(found), kind: excerpt(found.kind) } : undefined;
  return { value: { run, lines, mistake, breaches }, faults };
}

/** One call finds a run's first unrepaired mistake, and the rules of its prompt that it breaks. */
export function readRun(questions: JudgeQuestions, run: Trajectory): Promise<Reading | undefined> {
  const { redact, write } = questions.judge;
  const { steps, unread } = fitSteps(run, redact);
  const prompt = promptLines(run, redact);
  const lines = linesThatFit(prompt);
  if (unread) questions.note("Some runs are so long that the judge read only their start and their end.");
  if (lines.length < prompt.length) {
    questions.note("Only the start of a long system prompt was read for rules.");
  }
  const { success, reason } = run.outcome ?? {};
  const hasRequest = steps.some(({ step }) => run.steps[step].role === "user");
  const data = {
    outcome: success === undefined ? "unknown" : success ? "succeeded" : "failed",
    ...reason && { checkSaid: clip(redact(reason), REASON_TOKENS) },
    systemPrompt: numbered(lines),
    ...run.task && !hasRequest && { task: clip(redact(run.task), TASK_TOKENS) },
    steps,
  };
  const check = (given: z.infer<typeof answer>) => checkReading(given, run, lines, steps);
  return questions.awaitAnswer(run.id, write!({ instructions: INSTRUCTIONS, data, schema: answer, check }));
}
