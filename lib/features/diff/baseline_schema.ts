import * as z from "zod";
import { severities } from "../../model/severity.ts";
import { contrast } from "../../motif/declarative/schema.ts";
import { type Baseline, BASELINE_FORMAT } from "./side.ts";

const amount = z.number().nonnegative();
const amounts = z.record(z.string(), amount);

const profile = z.object({
  taskId: z.string().optional(),
  task: z.string().optional(),
  domain: z.string().optional(),
  variant: z.string().optional(),
  success: z.boolean().optional(),
  crashed: z.boolean().optional(),
  steps: amount,
  unreadActions: amount.optional(),
  tokens: amount.optional(),
  cost: amount.optional(),
  time: amount.optional(),
  models: z.array(z.string()),
  hits: amounts,
  choices: z.record(z.string(), amounts),
  confidence: z.record(z.string(), z.number()),
});

const decision = z.object({
  step: amount,
  recorded: z.boolean(),
  name: z.string(),
  options: z.array(z.string()),
  chosen: z.string(),
  confidence: z.number().optional(),
  input: z.string().optional(),
});

export const baselineSchema: z.ZodType<Baseline> = z.object({
  format: z.literal(BASELINE_FORMAT),
  version: z.literal([1, 2]),
  motifs: z.array(
    z.object({ name: z.string(), severity: z.enum(severities), digest: z.string().optional() }),
  ),
  runs: z.array(profile),
  causes: z.array(z.object({ name: z.string(), motif: z.string(), runs: amount })).optional(),
  precedent: z.object({ norms: z.array(contrast), failures: amounts }).optional(),
  course: z.object({
    digested: z.literal(true),
    task: z.string(),
    prompt: z.string(),
    tools: z.array(z.tuple([z.string(), z.string()])),
    decisions: z.array(decision),
  }).optional(),
});
