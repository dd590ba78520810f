import * as z from "zod";
import { runName } from "../../model/run_name.ts";
import { skippedBy } from "../common/findings.ts";
import {
  intervalOutput,
  offset,
  page,
  paging,
  runsOrRecorded,
  skippedLines,
  skippedOutput,
  tool,
} from "../common/tool.ts";
import { scanMotif, scanOptions } from "./scan.ts";

const share = z.object({ runs: z.int(), of: z.int(), rate: intervalOutput });

export const tools = {
  scan: tool({
    description:
      "Find the mistakes that recur in one run or many. Free. The first page ranks them; hits follow, by run and step.",
    effect: "read",
    input: scanOptions.pick({ since: true, where: true, turn: true })
      .extend({ runs: runsOrRecorded, motif: z.string().optional().describe("Only this motif"), offset }),
    output: z.object({
      scanned: z.int(),
      motifs: z.array(z.object({
        name: z.string(),
        severity: z.string(),
        description: z.string(),
        advice: z.string().optional(),
        hits: z.int(),
        share,
        failed: share.optional(),
        succeeded: share.optional(),
        goesWithFailure: z.boolean().optional(),
        cost: z.number().optional().describe("US dollars wasted"),
      })),
      hits: z.array(z.object({ run: z.string(), step: z.int(), motif: z.string(), note: z.string() })),
      ...paging,
      skipped: skippedOutput,
    }),
    async run({ runs, motif, offset, ...options }, { source }) {
      const result = await scanMotif(await source(runs), motif, options);
      const names = new Map(result.runs.map((run) => [run.id, runName(run)]));
      const [hits, paged] = page(result.hits, offset, ({ trajectory, step, motif, note }) => (
        { run: names.get(trajectory) ?? trajectory, step, motif, note }
      ));
      const motifs = offset ? [] : result.motifs.filter((summary) => summary.hits);
      const skipped = skippedLines(skippedBy(result));
      return { scanned: result.runs.length, motifs, hits, ...paged, skipped };
    },
  }),
};
