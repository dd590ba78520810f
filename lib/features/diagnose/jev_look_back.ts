import pMap from "p-map";
import type { Question } from "../../send/judge/judge.ts";
import type { Chapter } from "./chapter.ts";
import { type JudgeSession, stepsOf } from "./judge_session.ts";
import { bestPerStep, type Lead, likeliestFirst } from "./lead.ts";

/** A cause usually comes before the alarm, but in about a quarter of Alibi's own runs it did not. */
const AFTER_THE_ALARM = 0.7;

const CHECKS = [
  { id: "task", fault: "goes against the task" },
  { id: "tool", fault: "misuses a tool" },
  { id: "unchecked", fault: "relies on something unchecked" },
  { id: "misread", fault: "misreads an output" },
];

function questionsFor(steps: number[]): Record<string, Question> {
  const entries = steps.flatMap((step) => [
    [`cause_${step}`, `Step ${step} is the mistake from which the run's bad ending follows.`],
    ...CHECKS.map(({ id, fault }) => [`${id}_${step}`, `In step ${step} the agent ${fault}.`]),
  ]);
  entries.push(["chapter", "The mistake from which the run's bad ending follows is among `steps`."]);
  return Object.fromEntries(entries.map(([id, ask]) => [id, { ask }]));
}

function leadOf(step: number, answers: Record<string, number>, weight: number): Lead {
  const percent = (chance: number) => `${Math.round(chance * 100)}%`;
  const cause = answers[`cause_${step}`];
  const [{ fault, chance }] = CHECKS.map(({ id, fault }) => ({ fault, chance: answers[`${id}_${step}`] }))
    .sort((a, b) => b.chance - a.chance);
  const why = `The judge gives it ${percent(cause)} of being the cause, and ${
    percent(chance)
  } that it ${fault}.`;
  return { step, score: weight * answers.chapter * (cause + chance) / 2, why };
}

/** Alibi's look-back: every chapter at once, with hindsight. `prior` gives the steps that are the agent's own. */
export async function lookBackWithJev(
  session: JudgeSession,
  chapters: readonly Chapter[],
  alarm: number | null,
  prior: readonly Lead[],
): Promise<Lead[]> {
  const hindsight = session.hindsight();
  const agents = new Set(prior.map(({ step }) => step));
  session.expect(chapters.length);
  const read = async (chapter: Chapter) => {
    const steps = session.steps(chapter);
    const asked = steps.map(({ step }) => step).filter((step) => agents.has(step));
    const asking = asked.length ? session.judge.ask({ ...hindsight, steps }, questionsFor(asked)) : undefined;
    const answers = await session.awaitAnswer(`${stepsOf(chapter)}, look-back`, asking);
    const weight = alarm !== null && chapters.indexOf(chapter) > alarm ? AFTER_THE_ALARM : 1;
    return answers ? asked.map((step) => leadOf(step, answers, weight)) : [];
  };
  const leads = await pMap(likeliestFirst(chapters, prior), read, { concurrency: session.judge.concurrency });
  return bestPerStep(leads.flat());
}
