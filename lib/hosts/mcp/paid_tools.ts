import * as z from "zod";
import { experiment, replay } from "../../features/replay/mod.ts";
import type { Fix } from "../../model/motif.ts";
import { excerpt } from "../../model/text.ts";
import { simpleFix } from "../../fix/simple_fix.ts";
import { fullText } from "./reading_tools.ts";
import {
  defineTool,
  interval,
  type McpTool,
  PAGE_CHARACTERS,
  runInput,
  runsInput,
  skippedLines,
  skippedOutput,
  stepInput,
} from "./tool.ts";

const fixInput = z.union([
  z.string().describe("The name or path of a fix file"),
  z.object({
    name: z.string().optional(),
    appendSystem: z.string().optional().describe("A line to add to the system prompt"),
    replace: z.array(z.string()).length(2).optional().describe(
      "An old and a new text, for the prompt, messages and tool descriptions",
    ),
    dropTool: z.array(z.string()).optional(),
    hint: z.string().optional().describe("A message to add at the end"),
    model: z.string().optional().describe("Another model, as provider:model"),
  }),
]);

// There is no base URL here: text in a run could talk the agent into sending a key elsewhere.
const sendingInput = {
  model: z.string().optional().describe("provider:model; an imported run needs one"),
  like: z.string().optional().describe("A captured run whose system prompt and tools an imported log lacks"),
  maxCalls: z.int().positive().optional(),
  dryRun: z.boolean().optional().describe("Estimate calls and cost, and send nothing"),
};

const spentOutput = {
  calls: z.int(),
  cost: z.number().optional(),
  estimate: z.object({ calls: z.number(), cost: z.number().optional() }).optional(),
  stopped: z.enum(["cap", "aborted"]).optional(),
  budgetLeft: z.int(),
  notes: z.array(z.string()),
};

function fixOf(given: z.output<typeof fixInput>): Fix | string {
  if (typeof given === "string") return given;
  const fix = simpleFix({ ...given, fixModel: given.model }) ?? { name: "empty" };
  return { ...fix, name: given.name ?? fix.name };
}

const replayTool = defineTool({
  name: "replay",
  description:
    "Send the conversation up to a model's reply again, with a fix or without, and get fresh replies. Paid. Runs no tool.",
  effect: "spend",
  input: z.object({
    run: runInput,
    step: stepInput,
    samples: z.int().min(1).max(20).default(1),
    fix: fixInput.optional(),
    ...sendingInput,
  }),
  output: z.object({ original: z.string(), samples: z.array(z.string()), ...spentOutput }),
  async run({ run, step, fix, like, maxCalls, ...rest }, { source, budget, signal }) {
    const name = await source(run);
    const options = {
      ...rest,
      fix: fix && fixOf(fix),
      like: like && await source(like),
      signal,
    };
    const result = await budget.spend(maxCalls, (sending) => replay(name, step, { ...options, ...sending }));
    const room = Math.floor(PAGE_CHARACTERS / (rest.samples + 1));
    const [original, ...samples] = [result.original, ...result.samples].map((reply) =>
      excerpt(fullText(reply), room)
    );
    return { ...result, original, samples, budgetLeft: budget.left };
  },
});

const arm = {
  samples: z.int(),
  failed: z.int(),
  rate: interval.describe("How often the mistake is made"),
  errors: z.array(z.string()),
};

const experimentTool = defineTool({
  name: "experiment",
  description:
    "Replay the steps that a motif hits with and without each fix, and give each fix a verdict. Paid. " +
    "Put all fixes in one call: repeating it until one wins voids the error rate.",
  effect: "spend",
  input: z.object({
    runs: runsInput,
    motif: z.string(),
    fixes: z.array(fixInput).max(10).default([]),
    ...sendingInput,
  }),
  output: z.object({
    id: z.string(),
    control: z.object(arm),
    fixes: z.array(z.object({
      name: z.string(),
      verdict: z.enum(["improved", "worse", "inconclusive"]),
      scope: z.string(),
      reason: z.string(),
      moreCalls: z.number().optional(),
      ...arm,
    })),
    ...spentOutput,
    skipped: skippedOutput,
  }),
  async run({ runs, motif, fixes, like, maxCalls, ...rest }, { source, budget, signal }) {
    const name = await source(runs);
    const options = {
      ...rest,
      fixes: fixes.map(fixOf),
      like: like && await source(like),
      signal,
    };
    const result = await budget.spend(
      maxCalls,
      (sending) => experiment(name, motif, { ...options, ...sending }),
    );
    return { ...result, budgetLeft: budget.left, skipped: skippedLines(result.skipped) };
  },
});

export const paidTools: McpTool[] = [replayTool, experimentTool];
