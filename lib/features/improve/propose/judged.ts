// Asks a judge for edits: first from failing steps beside passing ones, then from the replies that still fail.

import * as z from "zod";
import type { DeclarativeFix } from "../../../fix/types.ts";
import { type JsonObject, withoutUndefined } from "../../../model/json.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { MotifInfo } from "../../../motif/scan_run.ts";
import type { Checked, OpenedJudge } from "../../../send/judge/judge.ts";
import { clip, quoteStep } from "../../../send/judge/quote.ts";
import type { Site } from "../../replay/request/replayable.ts";
import { type Contrast, isOfOneTask } from "./contrast.ts";
import { fixOf, type PromptAndTools, writtenEdit } from "./edit.ts";

const [FIRST_EDITS, REVISED_EDITS, MOST_EDITS] = [4, 3, 8];
const STEPS_BEFORE = 6;
const TOKENS = { system: 8000, tools: 5000, step: 300 };

const TASK =
  `An AI agent keeps making one mistake. The record has the mistake, the agent's system prompt and \
tools, and examples: the steps before a failing reply, that reply, and where one is known, what a run that passed \
did at the same point. Work out why the model errs, and write small edits that would stop it.

Each edit has one target:
- system: replace a passage of the system prompt, or add a line to it. Where a passage causes the mistake, replace it.
- tool, parameter: the same, for the description of a tool or of one of its parameters.
- schema: a tool's whole new schema, which must still take the calls that the agent's code expects.
- hint: a message that the agent gets only straight after a trigger, which must be the last step before the failing \
replies. Use it only where the others would be too far from the step.

Each edit is tested alone, on other tasks than these. So make them differ in their idea or their target, put the \
likeliest first, and keep each to a sentence or three. State a general rule: an edit that quotes an example's ids, \
names, figures or answer is thrown away. Say what to do instead, since an agent that refuses or stalls does not \
pass, and leave the behaviour that is right as it is.`;

const REVISION =
  `Under "tried" are the edits so far, each with how it did and replies that still failed under it. \
Work out why they fell short. Write new edits, each complete in itself, and repeat none.`;

/** What came of an edit, for the judge to learn from. It holds nothing of a held-out task. */
export interface Attempt {
  name: string;
  fix?: DeclarativeFix;
  result: string;
  stillFailing?: Step[];
}

export interface Evidence extends PromptAndTools {
  motif: MotifInfo;
  contrasts: Contrast[];
}

export type Proposal = ReturnType<typeof fixOf>;

function recordOf(evidence: Evidence, tried: Attempt[], redact: OpenedJudge["redact"]): JsonObject {
  const { motif: { description, advice }, system, tools, contrasts } = evidence;
  const quote = (step: Step) => quoteStep(step, TOKENS.step, redact);
  const leadingTo = ({ run, step }: Site, most: number) =>
    run.steps.slice(0, step.index).filter(({ thread, role }) => thread === step.thread && role !== "system")
      .slice(-most).map(quote);
  const taskIn = ({ run }: Site) => clip(redact(run.task ?? ""), TOKENS.step);
  const called = new Set(
    contrasts.flatMap(({ failing, passing }) => [failing.step, passing?.step ?? []].flat())
      .flatMap(({ toolCalls }) => toolCalls.map(({ name }) => name)),
  );
  const room = TOKENS.tools / (tools.length || 1);
  return withoutUndefined({
    mistake: description,
    advice,
    system: clip(redact(system), TOKENS.system),
    tools: tools.map((tool) =>
      called.has(tool.name)
        ? tool
        : { name: tool.name, description: clip(redact(tool.description ?? ""), room) }
    ),
    examples: contrasts.map(({ failing, why, passing }) =>
      withoutUndefined({
        task: taskIn(failing),
        before: leadingTo(failing, STEPS_BEFORE),
        failingReply: quote(failing.step),
        evidence: why,
        check: failing.run.outcome?.reason && clip(redact(failing.run.outcome.reason), TOKENS.step),
        passing: passing && {
          // What another task's run had read may be just why its reply was right.
          ...isOfOneTask({ failing, passing })
            ? { before: leadingTo(passing, 2) }
            : { otherTask: taskIn(passing), before: leadingTo(passing, STEPS_BEFORE) },
          reply: quote(passing.step),
        },
      })
    ),
    tried: tried.length
      ? tried.map(({ name, fix, result, stillFailing }) =>
        withoutUndefined({
          ...fix,
          name,
          result,
          stillFailing: stillFailing?.map((step) => quote(step).text),
        })
      )
      : undefined,
  });
}

export function judgedProposals(
  judge: OpenedJudge & Required<Pick<OpenedJudge, "write">>,
  evidence: Evidence,
  tried: Attempt[],
): Promise<Checked<Proposal[]>> {
  const wanted = tried.length
    ? `${REVISION}\n\nWrite ${REVISED_EDITS} edits.`
    : `Write ${FIRST_EDITS} edits.`;
  return judge.write({
    instructions: `${TASK}\n\n${wanted}`,
    data: recordOf(evidence, tried, judge.redact),
    schema: z.object({ edits: z.array(writtenEdit) }),
    check({ edits }) {
      const value = edits.slice(0, MOST_EDITS).map((edit) => fixOf(edit, evidence));
      // One usable edit is worth racing before anything is asked again.
      if (value.some(({ fix }) => fix)) return { value, faults: [] };
      return {
        faults: value.length ? value.map(({ name, fault }) => `${name}: ${fault}`) : ["it has no edit"],
      };
    },
  });
}
