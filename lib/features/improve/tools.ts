import { judgeInput, runsOrRecorded, tool } from "../common/tool.ts";
import * as z from "zod";
import { experimentAnswer, experimentOutput, sendingInput } from "../replay/tools.ts";
import { improve } from "./improve.ts";

export const tools = {
  improve: tool({
    description:
      "Find an edit that removes a mistake: propose several, race them by replay, and confirm the " +
      "winner on other tasks. Paid. Give its id to the patch tool. Repeating it until a fix wins voids the error rate.",
    effect: "spend",
    input: sendingInput.extend({
      runs: runsOrRecorded,
      cause: z.union([z.string(), z.int()]).optional().describe(
        "A cause's number or name; by default the top one",
      ),
      motif: z.string().optional().describe("In place of a cause, a motif's name or path"),
      judge: judgeInput,
    }),
    output: experimentOutput,
    async run({ runs, motif, like, maxCalls, ...rest }, { source, allowance, signal }) {
      const [name, options] = [await source(runs), { ...rest, like: like && await source(like), signal }];
      const result = await allowance.spend(
        maxCalls,
        (metered) => improve(name, motif, { ...options, ...metered }),
      );
      return experimentAnswer(result, allowance.left);
    },
  }),
};
