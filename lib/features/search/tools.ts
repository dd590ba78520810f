import * as z from "zod";
import { runName } from "../../model/run_name.ts";
import { excerpt } from "../../model/text.ts";
import { offset, paging, runsOrRecorded, skippedLines, skippedOutput, tool } from "../common/tool.ts";
import { searchOptions, searchRuns } from "./search.ts";

const SEARCH_PAGE = 40;

export const tools = {
  search: tool({
    description: "Find the steps whose text, reasoning, tool calls or errors hold a phrase, in any case.",
    effect: "read",
    input: searchOptions.pick({ since: true, where: true })
      .extend({ runs: runsOrRecorded, phrase: z.string().min(1).max(500), offset }),
    output: z.object({
      matches: z.array(z.object({ run: z.string(), step: z.int(), from: z.string(), text: z.string() })),
      nextOffset: paging.nextOffset,
      skipped: skippedOutput,
    }),
    async run({ runs, phrase, offset, ...filters }, { source }) {
      const top = offset + SEARCH_PAGE;
      const { matches, more, skipped } = await searchRuns(await source(runs), phrase, { ...filters, top });
      return {
        matches: matches.slice(offset).map(({ trajectory: id, source, step, from, snippet }) => (
          { run: runName({ id, source }), step, from: excerpt(from), text: snippet.join("") }
        )),
        nextOffset: more ? top : undefined,
        skipped: skippedLines(skipped),
      };
    },
  }),
};
