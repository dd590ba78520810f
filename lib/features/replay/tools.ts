import * as z from "zod";
import { declarativeFix } from "../../fix/schema.ts";
import { simpleFix } from "../../fix/simple_fix.ts";
import type { FixSource } from "../../fix/open_fix.ts";
import { HindcastError } from "../../model/error.ts";
import { excerpt } from "../../model/text.ts";
import { stepArg } from "../common/command.ts";
import { explainIssue } from "../common/options.ts";
import {
  intervalOutput,
  PAGE_CHARACTERS,
  runInput,
  runsOrRecorded,
  skippedLines,
  skippedOutput,
  tool,
} from "../common/tool.ts";
import { fullText } from "../inspect/tools.ts";
import { continueExperiment } from "./continue.ts";
import { experiment } from "./experiment.ts";
import { simpleEdits } from "./fix_options.ts";
import { samplingOptions } from "./open_sampler.ts";
import { replay } from "./replay.ts";
import type { Experiment } from "./types.ts";
import { editLine } from "./view/changes.ts";

const { appendSystem, dropTool, hint, fixModel, replace } = simpleEdits;

const { editTools, trigger } = declarativeFix.shape;

const fixInput = z.union([
  z.string().describe("The name or path of a fix file"),
  z.strictObject({
    name: z.string().optional(),
    appendSystem,
    replace,
    dropTool,
    hint,
    model: fixModel,
    editTools,
    trigger,
  }, {
    error: explainIssue,
  }),
]);

// There is no base URL here: text in a run could talk the agent into sending a key elsewhere.
export const sendingInput = samplingOptions.pick({ model: true, maxCalls: true, dryRun: true })
  .extend({ like: z.string().optional().describe(samplingOptions.shape.like.description!) });

const spentOutput = {
  calls: z.int(),
  cost: z.number().optional(),
  estimate: z.object({ calls: z.number(), cost: z.number().optional() }).optional(),
  stopped: z.enum(["cap", "cost", "aborted"]).optional(),
  budgetLeft: z.int(),
  notes: z.array(z.string()),
};

const arm = {
  samples: z.int(),
  failed: z.int(),
  rate: intervalOutput.describe("How often the mistake is made"),
  errors: z.array(z.string()),
};

function fixOf(given: z.output<typeof fixInput>): FixSource {
  if (typeof given === "string") return given;
  const fix = simpleFix({ ...given, fixModel: given.model }) ?? { name: "edit-tools" };
  const { name = fix.name, editTools, trigger } = given;
  return { ...fix, name, editTools, trigger };
}

export const experimentOutput = z.object({
  id: z.string(),
  best: z.string().optional().describe("The fix that was shown to work; absent if none was"),
  control: z.object(arm),
  fixes: z.array(z.object({
    name: z.string(),
    edits: z.array(z.string()),
    verdict: z.enum(["improved", "worse", "inconclusive"]).optional().describe("Absent in a dry run"),
    scope: z.string(),
    reason: z.string(),
    moreCalls: z.number().optional(),
    ...arm,
  })),
  ...spentOutput,
  skipped: skippedOutput,
});

export function experimentAnswer(result: Experiment, budgetLeft: number): z.input<typeof experimentOutput> {
  const fixes = result.fixes.map((fix) => ({ ...fix, edits: fix.changes.map(editLine) }));
  return { ...result, best: result.best?.name, fixes, budgetLeft, skipped: skippedLines(result.skipped) };
}

export const tools = {
  replay: tool({
    description:
      "Send the conversation up to a model's reply again, with a fix or without, and get fresh replies. Paid. Runs no tool.",
    effect: "spend",
    input: sendingInput.extend({
      run: runInput,
      step: stepArg,
      samples: z.int().min(1).max(20).default(1),
      fix: fixInput.optional(),
    }),
    output: z.object({ original: z.string(), samples: z.array(z.string()), ...spentOutput }),
    async run({ run, step, fix, like, maxCalls, ...rest }, { source, allowance, signal }) {
      const name = await source(run);
      const options = { ...rest, fix: fix && fixOf(fix), like: like && await source(like), signal };
      const result = await allowance.spend(
        maxCalls,
        (metered) => replay(name, step, { ...options, ...metered }),
      );
      const room = Math.floor(PAGE_CHARACTERS / (rest.samples + 1));
      const [original, ...samples] = [result.original, ...result.samples].map((reply) =>
        excerpt(fullText(reply), room)
      );
      return { ...result, original, samples, budgetLeft: allowance.left };
    },
  }),
  experiment: tool({
    description:
      "Replay the steps that a motif hits with and without each fix, and give each fix a verdict. Paid. " +
      "Put all fixes in one call: repeating it until one wins voids the error rate.",
    effect: "spend",
    input: sendingInput.extend({
      runs: runsOrRecorded,
      motif: z.string().optional(),
      fixes: z.array(fixInput).max(20).default([]),
      continue: z.string().optional().describe("An inconclusive experiment's id, to add samples to it"),
    }),
    output: experimentOutput,
    async run({ runs, motif, fixes, like, maxCalls, continue: id, ...rest }, { source, allowance, signal }) {
      if (!motif && !id) throw new HindcastError("Give a motif, or the id of an experiment to continue.");
      const name = await source(runs);
      const options = { ...rest, fixes: fixes.map(fixOf), like: like && await source(like), signal };
      const result = await allowance.spend(
        maxCalls,
        (metered) =>
          id
            ? continueExperiment(id, { ...options, ...metered })
            : experiment(name, motif!, { ...options, ...metered }),
      );
      return experimentAnswer(result, allowance.left);
    },
  }),
};
