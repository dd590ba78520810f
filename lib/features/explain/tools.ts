import * as z from "zod";
import { runName } from "../../model/run_name.ts";
import type { RunCitation } from "../../model/trajectory.ts";
import { skippedBy } from "../common/findings.ts";
import { offset, page, paging, runsOrRecorded, skippedLines, skippedOutput, tool } from "../common/tool.ts";
import { explain, explainOptions } from "./explain.ts";
import { pickCause } from "./pick.ts";
import type { CauseRun } from "./types.ts";

const EXAMPLES = 2;

const step = z.object({ run: z.string(), step: z.int() });
const member = step.extend({ why: z.string(), reason: z.string().optional(), passing: step.optional() });

function nameOf({ trajectory, source }: RunCitation): string {
  return runName({ id: trajectory, source });
}

function memberOf(run: CauseRun): z.input<typeof member> {
  return {
    ...run,
    run: nameOf(run),
    passing: run.passing && { run: nameOf(run.passing), step: run.passing.step },
  };
}

export const tools = {
  explain: tool({
    description:
      "Say why a set of runs fails: ranked causes, each with counts, advice and steps to open beside a passing run. " +
      "Start here when there are many runs with outcomes. Free.",
    effect: "read",
    input: explainOptions.pick({ since: true, where: true }).extend({
      runs: runsOrRecorded,
      cause: z.string().optional().describe("A cause's number or motif, to list all its runs"),
      offset,
    }),
    output: z.object({
      failed: z.int(),
      passed: z.int(),
      unlabelled: z.int(),
      unexplained: z.int(),
      causes: z.array(z.object({
        name: z.string(),
        description: z.string(),
        advice: z.string().optional(),
        motif: z.string(),
        runs: z.int(),
        tasks: z.int(),
        examples: z.array(member),
      })),
      runs: z.array(member),
      ...paging,
      skipped: skippedOutput,
    }),
    async run({ runs, cause, offset, ...options }, { source }) {
      const result = await explain(await source(runs), options);
      const chosen = cause === undefined ? undefined : pickCause(result.causes, cause);
      const [members, paged] = page(chosen?.runs ?? [], offset, memberOf);
      const causes = (chosen ? [chosen] : result.causes).map(({ motif, runs, tasks, ...words }) => ({
        ...words,
        motif: motif.name,
        runs: runs.length,
        tasks: tasks.length,
        examples: chosen ? [] : runs.slice(0, EXAMPLES).map(memberOf),
      }));
      const skipped = skippedLines(skippedBy(result));
      return { ...result, unexplained: result.unexplained.length, causes, runs: members, ...paged, skipped };
    },
  }),
};
