import * as z from "zod";
import { runName } from "../../model/run_name.ts";
import { excerpt } from "../../model/text.ts";
import { oneRun } from "../common/runs.ts";
import { judgeInput, runInput, tool } from "../common/tool.ts";
import { diagnose, diagnoseOptions } from "./diagnose.ts";

export const tools = {
  diagnose: tool({
    description:
      "Name the steps to read first in a run that went wrong, with reasons. They are leads, not a verdict. " +
      'For "why did my last Claude Code run go wrong?", give run "claude:last". Free, unless a judge is named.',
    effect: "read",
    input: diagnoseOptions.pick({ turn: true }).extend({
      run: runInput.default("claude:last"),
      top: z.int().min(1).max(10).optional(),
      judge: judgeInput,
    }),
    output: z.object({
      run: z.string(),
      task: z.string().optional(),
      suspects: z.array(z.object({ step: z.int(), score: z.number(), why: z.string(), excerpt: z.string() })),
      calls: z.int(),
      notes: z.array(z.string()),
    }),
    async run({ run: name, turn, ...options }, { source, allowance, signal }) {
      const run = await oneRun(await source(name), { turn });
      const { suspects, calls, notes, problems } = options.judge === "offline"
        ? await diagnose(run, options)
        : await allowance.spend(undefined, (metered) => diagnose(run, { ...options, ...metered, signal }));
      const task = run.task && excerpt(run.task, 500);
      return { run: runName(run), task, suspects, calls, notes: [...notes, ...problems] };
    },
  }),
};
