import * as z from "zod";
import type { RunRow } from "../../model/listing.ts";
import { runName } from "../../model/run_name.ts";
import { totalTokens } from "../../model/summary.ts";
import { offset, page, paging, runsOrRecorded, skippedLines, skippedOutput, tool } from "../common/tool.ts";
import { reasonLine } from "../grid/wording.ts";
import { listOptions, listRuns } from "./list.ts";

export const runRow = z.object({
  run: z.string().describe("Its name for the other tools"),
  task: z.string().optional(),
  started: z.string().optional(),
  taskId: z.string().optional(),
  success: z.boolean().optional(),
  reason: z.string().optional().describe("Why it failed"),
  replayed: z.enum(["fork", "playback"]).optional(),
  steps: z.int(),
  errors: z.int(),
  tokens: z.number().optional(),
  cost: z.number().optional().describe("US dollars"),
  duration: z.number().optional().describe("Milliseconds"),
  warnings: z.array(z.string()).optional(),
});

export function runRowOf(row: RunRow): z.input<typeof runRow> {
  const { task, start, outcome, steps, errors, usage, cost, duration } = row;
  const started = start === undefined ? undefined : new Date(start).toISOString();
  return {
    run: runName(row),
    task,
    started,
    taskId: row.taskId?.toString(),
    success: outcome?.success,
    reason: (outcome?.success === false && reasonLine(outcome.reason)) || undefined,
    replayed: row.replayed,
    steps,
    errors,
    tokens: usage && totalTokens(usage),
    cost,
    duration,
    warnings: row.warnings?.slice(0, 3),
  };
}

export const tools = {
  list_runs: tool({
    description: "List agent runs with their task, outcome, tokens and cost, newest first.",
    effect: "read",
    input: listOptions.pick({ since: true, sort: true, where: true }).extend({
      runs: runsOrRecorded,
      offset,
    }),
    output: z.object({ runs: z.array(runRow), ...paging, skipped: skippedOutput }),
    async run({ runs, offset, ...options }, { source }) {
      const result = await listRuns(await source(runs), options);
      const [rows, paged] = page(result.runs, offset, runRowOf);
      return { runs: rows, ...paged, skipped: skippedLines(result.skipped) };
    },
  }),
};
