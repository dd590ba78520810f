import * as z from "zod";
import { upTo } from "../../../send/judge/fields.ts";
import type { Checked } from "../../../send/judge/judge.ts";
import { quoteStep } from "../../../send/judge/quote.ts";
import type { JudgeQuestions } from "../../common/judge_questions.ts";
import { type Draft, draft, DRAFT_FIELDS } from "./draft_motif.ts";
import type { Reading } from "./read_run.ts";

const MOST_GROUPS = 12;
const [EXAMPLES, EXAMPLE_TOKENS] = [60, 200];

const INSTRUCTIONS =
  `You sort the mistakes of an AI agent into causes. You get one mistake from each of its runs, \
some with an "example", which is the step that made it.
A cause is a way of going wrong that one change to the agent could stop, whatever the task. Group by what the agent \
did, not by the task's subject. Causes must not overlap: someone who has only their names and descriptions, and \
reads a run, should put it where you did. Make as few as keep that true, and at most ${MOST_GROUPS}. Make no \
catch-all such as "wrong solution" or "other": leave out a mistake that is like no other. For each cause give:
${DRAFT_FIELDS}
- members: the ids of its mistakes. A mistake is in at most one cause.`;

const answer = z.object({ causes: upTo(MOST_GROUPS, draft.extend({ members: z.array(z.int()) })) });

export type Faulted = Reading & Required<Pick<Reading, "mistake">>;

export interface Grouping {
  groups: { draft: Draft; members: Faulted[] }[];
  /** The runs whose step the judge saw. Patterns are tested on the others. */
  examples: Set<Reading>;
}

function checkGroups({ causes }: z.infer<typeof answer>, faulted: Faulted[]): Checked<Grouping["groups"]> {
  const faults: string[] = [];
  const placed = new Set<number>();
  const groups = causes.map(({ members, ...draft }) => ({
    draft,
    members: [...new Set(members)].flatMap((id) => {
      if (!faulted[id - 1]) faults.push(`there is no mistake ${id}`);
      else if (placed.has(id)) faults.push(`mistake ${id} is in two causes`);
      else return placed.add(id) && faulted[id - 1];
      return [];
    }),
  }));
  return placed.size || !faults.length ? { value: groups, faults } : { faults };
}

/** One call groups all mistakes, names the groups, and drafts a motif for each. */
export async function groupMistakes(
  questions: JudgeQuestions,
  faulted: Faulted[],
): Promise<Grouping | undefined> {
  const { redact, write } = questions.judge;
  const examples = new Set(faulted.filter((_, at) => at % 2 === 0).slice(0, EXAMPLES));
  const mistakes = faulted.map((reading, at) => {
    const { kind, why, step } = reading.mistake;
    const example = examples.has(reading) && quoteStep(reading.run.steps[step], EXAMPLE_TOKENS, redact).text;
    return { id: at + 1, kind, why, ...example && { example } };
  });
  const check = (given: z.infer<typeof answer>) => checkGroups(given, faulted);
  const asking = write!({
    instructions: INSTRUCTIONS,
    data: { mistakes },
    schema: answer,
    check,
    isLong: true,
  });
  const groups = await questions.awaitAnswer("The grouping", asking);
  return groups && { groups, examples };
}
