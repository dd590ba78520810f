import * as z from "zod";
import { annotate } from "../../features/annotations/annotations.ts";
import { diffDecisions } from "../../features/diff/mod.ts";
import { diagnose } from "../../features/diagnose/mod.ts";
import { projectMotifs } from "../../motif/open_motifs.ts";
import { oneRun } from "../../features/common/runs.ts";
import { scanMotif } from "../../features/scan/scan.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import type { Change } from "../../features/diff/types.ts";
import { runName } from "../../model/run_name.ts";
import { excerpt } from "../../model/text.ts";
import {
  defineTool,
  interval,
  type McpTool,
  offsetInput,
  page,
  paging,
  runInput,
  runsInput,
  sinceInput,
  skippedLines,
  skippedOutput,
  stepInput,
  turnInput,
} from "./tool.ts";

const share = z.object({ runs: z.int(), of: z.int(), rate: interval });

const scan = defineTool({
  name: "scan",
  description:
    "Find the mistakes that recur in one run or many. Free. The first page ranks them; hits follow, by run and step.",
  effect: "read",
  input: z.object({
    runs: runsInput.default(RECORDED),
    motif: z.string().optional().describe("Only this motif"),
    since: sinceInput,
    turn: turnInput,
    offset: offsetInput,
  }),
  output: z.object({
    scanned: z.int(),
    motifs: z.array(z.object({
      name: z.string(),
      severity: z.string(),
      description: z.string(),
      advice: z.string().optional(),
      hits: z.int(),
      share,
      failed: share.optional(),
      succeeded: share.optional(),
    })),
    hits: z.array(z.object({ run: z.string(), step: z.int(), motif: z.string(), note: z.string() })),
    ...paging,
    skipped: skippedOutput,
  }),
  async run({ runs, motif, offset, ...options }, { source }) {
    const result = await scanMotif(await source(runs), motif ?? await projectMotifs(), options);
    const names = new Map(result.runs.map((run) => [run.id, runName(run)]));
    const [hits, paged] = page(result.hits, offset, ({ trajectory, step, motif, note }) => (
      { run: names.get(trajectory) ?? trajectory, step, motif, note }
    ));
    const failures = result.errors.map(({ motif, message }) => ({
      source: `motif ${motif}`,
      reason: message,
    }));
    const motifs = offset ? [] : result.motifs.filter((summary) => summary.hits);
    return {
      scanned: result.runs.length,
      motifs,
      hits,
      ...paged,
      skipped: skippedLines([...failures, ...result.skipped]),
    };
  },
});

const diagnoseTool = defineTool({
  name: "diagnose",
  description:
    "Name the steps to read first in a run that went wrong, with reasons. They are leads, not a verdict. " +
    'For "why did my last Claude Code run go wrong?", give run "claude:last". Free, unless a judge is named.',
  effect: "read",
  input: z.object({
    run: runInput.default("claude:last"),
    turn: turnInput,
    top: z.int().min(1).max(10).optional(),
    judge: z.string().default("offline").describe(
      "offline, or a paid provider:model if the server has a budget",
    ),
  }),
  output: z.object({
    run: z.string(),
    task: z.string().optional(),
    suspects: z.array(z.object({ step: z.int(), score: z.number(), why: z.string(), excerpt: z.string() })),
    calls: z.int(),
    notes: z.array(z.string()),
  }),
  async run({ run: name, turn, ...options }, { source, budget, signal }) {
    const run = await oneRun(await source(name), { turn });
    const { suspects, calls, notes, problems } = options.judge === "offline"
      ? await diagnose(run, options)
      : await budget.spend(undefined, (sending) => diagnose(run, { ...options, ...sending, signal }));
    return {
      run: runName(run),
      task: run.task && excerpt(run.task, 500),
      suspects,
      calls,
      notes: [...notes, ...problems],
    };
  },
});

const diff = defineTool({
  name: "diff",
  description:
    "Compare two runs, or two sets of runs, and say whether behaviour changed beyond noise and whether it got worse.",
  effect: "read",
  input: z.object({ before: runsInput, after: runsInput, offset: offsetInput }),
  output: z.object({
    material: z.boolean(),
    regression: z.boolean(),
    changes: z.array(z.object({ summary: z.string(), material: z.boolean(), regression: z.boolean() })),
    ...paging,
    notes: z.array(z.string()),
    skipped: skippedOutput,
  }),
  async run({ before, after, offset }, { source }) {
    const result = await diffDecisions(await source(before), await source(after), {
      motifs: await projectMotifs(),
    });
    const [changes, paged] = page<Change, Omit<Change, "name">>(
      result.changes,
      offset,
      ({ summary, material, regression }) => (
        { summary: excerpt(summary, 500), material, regression }
      ),
    );
    const { material, regression, notes, unchecked = [] } = result;
    return {
      material,
      regression,
      changes,
      ...paged,
      notes: notes.concat(unchecked),
      skipped: skippedLines(result.skipped),
    };
  },
});

const annotateTool = defineTool({
  name: "annotate",
  description: "Save whether a motif should fire on a step. It is marked as model-labelled.",
  effect: "write",
  input: z.object({
    run: runInput,
    step: stepInput,
    motif: z.string(),
    hit: z.boolean().default(true),
    note: z.string().max(1000).optional().describe(
      "Why, in your own words: it goes in a file that git tracks",
    ),
  }),
  output: z.object({ motif: z.string(), step: z.int(), hit: z.boolean(), path: z.string() }),
  run: async ({ run, step, motif, hit, note }, { source }) =>
    annotate(await source(run), step, motif, {
      hit,
      note: note ? `model-labelled: ${note}` : "model-labelled",
    }),
});

export const analysisTools: McpTool[] = [scan, diagnoseTool, diff, annotateTool];
