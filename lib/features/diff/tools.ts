import * as z from "zod";
import { excerpt } from "../../model/text.ts";
import { offset, page, paging, runsInput, skippedLines, skippedOutput, tool } from "../common/tool.ts";
import { firstLines } from "../gate/report.ts";
import { diffDecisions } from "./diff.ts";
import type { Change } from "./types.ts";
import { worseTaskText } from "./view/wording.ts";

const MOST_TASKS = 10;

export const tools = {
  diff: tool({
    description:
      "Compare two runs, or two sets of runs, and say whether behaviour changed beyond noise and whether it got worse.",
    effect: "read",
    input: z.object({ before: runsInput, after: runsInput, offset }),
    output: z.object({
      material: z.boolean(),
      regression: z.boolean(),
      changes: z.array(z.object({ summary: z.string(), material: z.boolean(), regression: z.boolean() })),
      ...paging,
      worseTasks: z.array(z.string()),
      notes: z.array(z.string()),
      skipped: skippedOutput,
    }),
    async run({ before, after, offset }, { source }) {
      const { unchecked = [], ...diff } = await diffDecisions(await source(before), await source(after));
      const [changes, paged] = page(diff.changes, offset, ({ summary, material, regression }: Change) => (
        { summary: excerpt(summary, 500), material, regression }
      ));
      const notes = diff.notes.concat(unchecked);
      const worseTasks = diff.kind === "set-diff"
        ? firstLines(diff.worseTasks.map(worseTaskText), MOST_TASKS)
        : [];
      return { ...diff, changes, ...paged, worseTasks, notes, skipped: skippedLines(diff.skipped) };
    },
  }),
};
