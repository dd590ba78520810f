import * as z from "zod";
import { stepArg } from "../common/command.ts";
import { runInput, tool } from "../common/tool.ts";
import { annotate } from "./annotations.ts";

export const tools = {
  annotate: tool({
    description: "Save whether a motif should fire on a step. It is marked as model-labelled.",
    effect: "write",
    input: z.object({
      run: runInput,
      step: stepArg,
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
  }),
};
