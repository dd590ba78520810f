import * as z from "zod";
import { listRuns } from "../../features/list/list.ts";
import { searchRuns } from "../../features/search/search.ts";
import { oneRun } from "../../features/common/runs.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import { rowOf, type RunRow } from "../../model/listing.ts";
import { runName } from "../../model/run_name.ts";
import { callText, focusedSteps, stepAt, stepExcerpt } from "../../model/steps.ts";
import { totalTokens } from "../../model/summary.ts";
import { excerpt } from "../../model/text.ts";
import type { Step } from "../../model/trajectory.ts";
import {
  defineTool,
  type McpTool,
  offsetInput,
  page,
  PAGE_CHARACTERS,
  paging,
  runInput,
  runsInput,
  sinceInput,
  skippedLines,
  skippedOutput,
  stepInput,
  turnInput,
} from "./tool.ts";

const SEARCH_PAGE = 40;

const runRow = z.object({
  run: z.string().describe("Its name for the other tools"),
  task: z.string().optional(),
  started: z.string().optional(),
  success: z.boolean().optional(),
  steps: z.int(),
  errors: z.int(),
  tokens: z.number().optional(),
  cost: z.number().optional().describe("US dollars"),
  duration: z.number().optional().describe("Milliseconds"),
  warnings: z.array(z.string()).optional(),
});

function runRowOf(row: RunRow): z.input<typeof runRow> {
  const { task, start, outcome, steps, errors, usage, cost, duration } = row;
  const started = start === undefined ? undefined : new Date(start).toISOString();
  return {
    run: runName(row),
    task,
    started,
    success: outcome?.success,
    steps,
    errors,
    tokens: usage && totalTokens(usage),
    cost,
    duration,
    warnings: row.warnings?.slice(0, 3),
  };
}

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

const list = defineTool({
  name: "list_runs",
  description: "List agent runs with their task, outcome, tokens and cost, newest first.",
  effect: "read",
  input: z.object({
    runs: runsInput.default(RECORDED),
    since: sinceInput,
    sort: z.enum(["start", "steps", "tokens", "cost", "duration", "errors"]).optional(),
    where: z.array(z.string()).optional().describe("Conditions such as cost>1, outcome=fail or task~login"),
    offset: offsetInput,
  }),
  output: z.object({ runs: z.array(runRow), ...paging, skipped: skippedOutput }),
  async run({ runs, offset, ...options }, { source }) {
    const result = await listRuns(await source(runs), options);
    const [rows, paged] = page(result.runs, offset, runRowOf);
    return { runs: rows, ...paged, skipped: skippedLines(result.skipped) };
  },
});

const inspect = defineTool({
  name: "inspect",
  description: "Read a run as one line for each step, or one step in full.",
  effect: "read",
  input: z.object({
    run: runInput,
    step: stepInput.optional().describe("Give this step in full; offset then counts its characters"),
    from: stepInput.optional().describe("Start the list at this step"),
    turn: turnInput,
    offset: offsetInput,
  }),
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
    if (index === undefined) {
      const [steps, paged] = page(focusedSteps(run), offset, (step) => stepRowOf(step, stepExcerpt(step)));
      return { ...runRowOf(rowOf(run)), steps, ...paged };
    }
    const step = stepAt(run, index);
    // Secrets go first, since a page could end inside one.
    const text = redact(fullText(step));
    const end = offset + PAGE_CHARACTERS;
    const steps = [stepRowOf(step, text.slice(offset, end).toWellFormed())];
    return {
      ...runRowOf(rowOf(run)),
      steps,
      total: text.length,
      nextOffset: end < text.length ? end : undefined,
    };
  },
});

const search = defineTool({
  name: "search",
  description: "Find the steps whose text, reasoning, tool calls or errors hold a phrase, in any case.",
  effect: "read",
  input: z.object({
    runs: runsInput.default(RECORDED),
    phrase: z.string().min(1).max(500),
    since: sinceInput,
    offset: offsetInput,
  }),
  output: z.object({
    matches: z.array(z.object({ run: z.string(), step: z.int(), from: z.string(), text: z.string() })),
    nextOffset: paging.nextOffset,
    skipped: skippedOutput,
  }),
  async run({ runs, phrase, since, offset }, { source }) {
    const top = offset + SEARCH_PAGE;
    const { matches, more, skipped } = await searchRuns(await source(runs), phrase, { since, top });
    return {
      matches: matches.slice(offset).map(({ trajectory: id, source, step, from, snippet }) => (
        { run: runName({ id, source }), step, from: excerpt(from), text: snippet.join("") }
      )),
      nextOffset: more ? top : undefined,
      skipped: skippedLines(skipped),
    };
  },
});

export const readingTools: McpTool[] = [list, inspect, search];
