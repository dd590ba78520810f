import * as z from "zod";
import { rowOf } from "../../model/listing.ts";
import { callText, focusedSteps, stepAt, stepExcerpt } from "../../model/steps.ts";
import { excerpt } from "../../model/text.ts";
import type { Step } from "../../model/trajectory.ts";
import { oneRun } from "../common/runs.ts";
import { offset, page, PAGE_CHARACTERS, paging, runInput, tool } from "../common/tool.ts";
import { runRow, runRowOf } from "../list/tools.ts";
import { inspectOptions } from "./inspect.ts";

export function fullText({ reasoning, text, toolCalls, decision, error }: Step): string {
  return [
    reasoning && `[reasoning] ${reasoning}`,
    text,
    ...toolCalls.map((call) => `[call] ${callText(call)}`),
    decision && `[decision] ${JSON.stringify(decision)}`,
    error && !text.includes(error) && `[error] ${error}`,
  ].filter(Boolean).join("\n");
}

function stepRowOf({ index, thread, role, name, error }: Step, text: string) {
  return {
    step: index,
    thread: thread || undefined,
    role,
    name: name && excerpt(name),
    failed: error ? true : undefined,
    text,
  };
}

export const tools = {
  inspect: tool({
    description: "Read a run as one line for each step, or one step in full, where offset counts characters.",
    effect: "read",
    input: inspectOptions.pick({ step: true, from: true, turn: true }).extend({ run: runInput, offset }),
    output: runRow.omit({ steps: true }).extend({
      steps: z.array(z.object({
        step: z.int(),
        thread: z.int().optional(),
        role: z.string(),
        name: z.string().optional(),
        failed: z.boolean().optional(),
        text: z.string(),
      })),
      ...paging,
    }),
    async run({ run: name, step: index, offset, ...options }, { source, redact }) {
      const run = await oneRun(await source(name), options);
      const row = runRowOf(rowOf(run));
      if (index === undefined) {
        const [steps, paged] = page(focusedSteps(run), offset, (step) => stepRowOf(step, stepExcerpt(step)));
        return { ...row, steps, ...paged };
      }
      const step = stepAt(run, index);
      // Secrets go first, since a page could end inside one.
      const text = redact(fullText(step));
      const end = offset + PAGE_CHARACTERS;
      const steps = [stepRowOf(step, text.slice(offset, end).toWellFormed())];
      return { ...row, steps, total: text.length, nextOffset: end < text.length ? end : undefined };
    },
  }),
};
