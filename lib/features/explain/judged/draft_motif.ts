// The motif that a judge drafts for a cause or a rule, and the test that decides between its pattern and its question.

import * as z from "zod";
import { HindcastError } from "../../../model/error.ts";
import { excerpt } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { compileMotif } from "../../../motif/declarative/compile.ts";
import { checkDeclarative } from "../../../motif/declarative/schema.ts";
import type { DeclarativeMotif, StepPattern } from "../../../motif/declarative/types.ts";
import { scanRun } from "../../../motif/scan_run.ts";
import { sentence } from "../../../send/judge/fields.ts";
import type { JudgedMotif, PatternCheck } from "./types.ts";

/** A hit this near to the judge's step is the same mistake: a call and its result are two steps. */
const NEAR = 2;
/** A pattern must agree on this many runs, and reach this recall and this precision. */
const [LEAST_AGREED, LEAST_SHARE] = [2, 0.75];

export const DRAFT_FIELDS = `- name: what the agent does, in a few plain words that start with a verb, as in \
"refunds without asking first";
- description: one sentence that sets it apart from the others;
- advice: one sentence for the agent's prompt that would stop it;
- question: a yes-or-no question about one step of the agent, where yes means that the step makes this mistake. \
Whoever answers sees only the task, that step and the four before it, so it must stand alone;
- pattern: null, unless regular expressions (RE2, with no look-around) can tell the mistake from right behaviour. \
"match" is the step that makes it, "after" a step that must have come earlier, and "without" one that must not \
have. In each, "tool" matches a called tool's whole name, and the others are searched for: "arguments" in that \
call's arguments, "result" in its result, and "text" in the step's own words. Leave unused parts null.
Put no name, id or other value of one run or task into any of these.`;

const part = z.string().nullable().default(null);
const stepDraft = z.object({ tool: part, arguments: part, result: part, text: part });
const otherStep = stepDraft.nullable().default(null);

export const draft = z.object({
  name: z.string().trim().min(1).meta({ maxLength: 80 }),
  description: sentence,
  advice: sentence,
  question: z.string().trim().min(1).meta({ maxLength: 500 }),
  pattern: z.object({ match: stepDraft, after: otherStep, without: otherStep }).nullable().default(null),
});

export type Draft = z.infer<typeof draft>;

/** A run to test a pattern on, with the step where the judge found the mistake, if it did. */
export interface TestCase {
  run: Trajectory;
  step?: number;
}

function stepPatternOf(drafted: z.infer<typeof stepDraft> | null): StepPattern | undefined {
  const parts = Object.entries(drafted ?? {}).filter(([, source]) => source);
  return parts.length ? Object.fromEntries(parts) : undefined;
}

function patternOf(words: DeclarativeMotif, { pattern }: Draft): DeclarativeMotif | undefined {
  const [match, after, without] = [pattern?.match, pattern?.after, pattern?.without]
    .map((step) => stepPatternOf(step ?? null));
  try {
    return match &&
      checkDeclarative({ ...words, match, ...after && { after: [after] }, ...without && { without } });
  } catch (error) {
    // A pattern that does not compile leaves the question.
    if (!(error instanceof HindcastError)) throw error;
  }
}

function checkPattern(pattern: DeclarativeMotif, cases: readonly TestCase[]): PatternCheck {
  const compiled = compileMotif(pattern);
  const check = { agreed: 0, missed: 0, extra: 0 };
  for (const { run, step } of cases) {
    const { hits } = scanRun(run, [compiled]);
    if (step === undefined) check.extra += Number(hits.length > 0);
    else check[hits.some((hit) => Math.abs(hit.step - step) <= NEAR) ? "agreed" : "missed"]++;
  }
  return check;
}

/** A name for a motif's folder that is not among `taken`, to which it is added. */
function freeName(phrase: string, taken: Set<string>): string {
  const stem = (phrase.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? ["judged"]).slice(0, 6).join("-");
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  taken.add(name);
  return name;
}

/** The draft's pattern if it agrees with the judge on `cases`, which it was not written from; else its question. */
export function motifOf(drafted: Draft, cases: readonly TestCase[], takenNames: Set<string>): JudgedMotif {
  const words = {
    name: freeName(drafted.name, takenNames),
    description: excerpt(drafted.description || drafted.name, 400),
    ...drafted.advice && { advice: excerpt(drafted.advice, 400) },
  };
  const asked = { ...words, question: excerpt(drafted.question, 800) };
  const pattern = patternOf(words, drafted);
  if (!pattern) return { motif: asked };
  const patternCheck = checkPattern(pattern, cases);
  const { agreed, missed, extra } = patternCheck;
  const agrees = agreed >= LEAST_AGREED && agreed / (agreed + Math.max(missed, extra)) >= LEAST_SHARE;
  return { motif: agrees ? pattern : asked, patternCheck };
}
