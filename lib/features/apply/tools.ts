import * as z from "zod";
import { runInput, tool } from "../common/tool.ts";
import { applyFix } from "./apply.ts";
import { applyOptions } from "./options.ts";
import { verifyFix } from "./verify.ts";

export const tools = {
  patch: tool({
    description: "Give an experiment's proven fix as a patch to this project's source. It writes nothing. " +
      "After you have made the change and recorded the agent, call it with verify.",
    effect: "read",
    input: applyOptions.pick({ fix: true }).extend({
      experiment: z.string().default("last").describe("An experiment's id, or last"),
      in: z.array(z.string()).optional().describe(applyOptions.shape.in.description!),
      verify: runInput.optional().describe("A run recorded since, to check that it sends what was proved"),
    }),
    output: z.object({
      fix: z.string(),
      patch: z.string().optional(),
      sent: z.boolean().optional(),
      changes: z.array(z.object({
        part: z.string(),
        tool: z.string().optional(),
        after: z.string(),
        status: z.string().optional(),
        places: z.array(z.string()).optional(),
        reason: z.string().optional(),
        step: z.int().optional(),
      })),
      notes: z.array(z.string()).optional(),
    }),
    run: async ({ experiment, verify, ...options }, { source }) =>
      verify
        ? verifyFix(experiment, await source(verify), { fix: options.fix })
        : applyFix(experiment, options),
  }),
};
