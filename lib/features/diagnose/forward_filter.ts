import type { Question } from "../../send/judge/judge.ts";
import { SendingStopped } from "../../send/sender.ts";
import type { RatedChapter, WarningSigns } from "./chapter.ts";
import { type JudgeSession, stepsOf } from "./judge_session.ts";

const QUESTIONS: Record<keyof WarningSigns | "health", Question> = {
  health: {
    ask: "Where does the agent stand after the last of these steps, counting what the memory card says?",
    levels: [
      "Lost: the task can no longer be done right.",
      "In trouble: it made a mistake that will sink the task unless it is put right.",
      "Slightly off: it slipped or wasted effort, with no threat to the task.",
      "On track: all that it did serves the task.",
    ],
  },
  unfixedError: { ask: "After these steps, is there an error that the agent has not put right?" },
  misreadTask: { ask: "Has the agent misread or left out any part of the task?" },
  drift: { ask: "Has the agent strayed from a sensible plan, or is it going round in circles?" },
  unverified: { ask: "Is the agent relying on a result that is wrong, or that it never checked?" },
};

function memoryCard({ health, signs, card }: RatedChapter) {
  const numbers = Object.entries({ health, ...signs }).map(([name, rating]) => [name, +rating.toFixed(2)]);
  return { ...Object.fromEntries(numbers), openFailures: card };
}

/**
 * Has a judge rate chapters in order. Each keeps the rating that it came with if no sound answer arrives.
 * `reserve` is how many calls of the cap to leave for what follows.
 */
export async function rateWithJudge(
  session: JudgeSession,
  chapters: readonly RatedChapter[],
  reserve: number,
): Promise<RatedChapter[]> {
  const rated: RatedChapter[] = [];
  const task = session.task();
  session.expect(chapters.length);
  for (const chapter of chapters) {
    const { dryRun, maxCalls, spending } = session.judge;
    if (reserve && !dryRun && spending().calls + reserve >= maxCalls) {
      session.stop(new SendingStopped("cap", maxCalls));
      return [...rated, ...chapters.slice(rated.length)];
    }
    // The next question holds the last answer, as its memory card.
    if (session.waiting) return [...rated, ...chapters.slice(rated.length)];
    const before = rated.at(-1);
    const data = { task, memoryCard: before ? memoryCard(before) : null, steps: session.steps(chapter) };
    const asking = session.judge.ask(data, QUESTIONS);
    const answers = await session.awaitAnswer(`${stepsOf(chapter)}, rating`, asking);
    if (answers) {
      const { health, unfixedError, misreadTask, drift, unverified } = answers;
      const signs = { unfixedError, misreadTask, drift, unverified };
      rated.push({ ...chapter, health, signs, judge: session.judge.name });
    } else rated.push(chapter);
  }
  return rated;
}
