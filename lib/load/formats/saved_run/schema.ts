import { z } from "zod";
import { HindcastError } from "../../../model/error.ts";
import type { Trajectory } from "../../../model/trajectory.ts";

const [text, amount, position] = [z.string(), z.number(), z.int().nonnegative()];
const counts = z.object({ input: amount, output: amount, tier: text.optional() });
const part = counts.extend({ model: text.optional() }).catchall(amount);
const usage = counts.extend({ parts: z.array(part).optional() }).catchall(amount);

const step = z.object({
  origin: position,
  name: text,
  reasoning: text,
  toolCallId: text,
  decision: z.object({ name: text, options: z.array(text), chosen: text, confidence: amount.optional() }),
  confidence: amount,
  usage,
  call: z.object({ status: amount, connection: amount, fixes: z.array(text), played: z.boolean() }).partial()
    .extend({ dialect: text, url: text }),
  messageId: text,
  model: text,
  provider: text,
  stopReason: text,
  cost: amount,
  parent: position,
  start: amount,
  end: amount,
  error: text,
  injected: z.boolean(),
  changed: z.object({ system: text, tools: z.array(text) }).partial(),
}).partial().extend({
  index: position,
  thread: position,
  role: z.enum(["system", "user", "assistant", "tool", "span"]),
  text,
  toolCalls: z.array(z.object({ id: text, name: text, input: z.unknown(), inText: z.boolean().optional() })),
});

const run = z.object({
  id: text,
  format: text,
  task: text.optional(),
  taskId: text.optional(),
  name: text.optional(),
  outcome: z.object({ reward: amount, reason: text, scores: z.record(text, amount) }).partial()
    .extend({ success: z.boolean() }).optional(),
  metadata: z.record(text, z.union([text, amount, z.boolean()])).optional(),
  totals: z.object({ usage, cost: amount }).partial().optional(),
  forkedFrom: z.object({ trajectory: text, key: text.optional(), step: position }).optional(),
  formerSteps: z.array(z.int()).optional(),
  steps: z.array(step),
  threads: z.array(z.object({ label: text, parent: position, rewound: z.boolean() }).partial()),
  tools: z.array(z.object({ name: text, description: text.optional(), parameters: z.unknown().optional() })),
  warnings: z.array(text),
}).refine(
  ({ steps, threads }) =>
    steps.every(({ index, thread, parent = -1 }, at) =>
      index === at && thread < threads.length && parent < at
    ),
  "its steps are not those of a whole run, in order",
);

export function parseRun(value: unknown, where: string): Trajectory {
  const { data, error } = run.safeParse(value);
  if (!error) return { ...data, key: "" };
  const [{ path, message }] = error.issues;
  throw new HindcastError(`${[where, path.join("."), message].filter(Boolean).join(": ")}.`);
}
