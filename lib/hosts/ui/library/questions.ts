// What pages ask of the features. A question and its answer are plain data, so that a worker can answer it.

import { inRandomOrder } from "../../../features/common/sample.ts";
import { blocksOf } from "../../../features/common/display.ts";
import { oneRun } from "../../../features/common/runs.ts";
import { diffDecisions } from "../../../features/diff/mod.ts";
import { explain } from "../../../features/explain/explain.ts";
import { gridOfRuns } from "../../../features/grid/grid.ts";
import { suspectsOf } from "../../../features/inspect/inspect.ts";
import { query } from "../../../features/query/query.ts";
import { scanMotif } from "../../../features/scan/scan.ts";
import { searchRuns } from "../../../features/search/search.ts";
import { trends } from "../../../features/trends/trends.ts";
import { drawBlocks, withoutLongLists } from "../draw.ts";
import type { ServedRuns } from "./served_runs.ts";

/** `within` names some of the runs, as `select` takes them. */
export const QUESTIONS = {
  /** The runs are left out, since the server has them, and the view of so many is drawn here. */
  async scan(runs: ServedRuns, within: string, motif?: string) {
    const scan = await scanMotif(await runs.select(within), motif && [motif], runs.call);
    const { hits, motifs, errors, skipped } = scan;
    const view = drawBlocks(runs, withoutLongLists(await blocksOf(scan)), { in: within }).html;
    return { hits, motifs, errors, skipped, view };
  },
  causes: async (runs: ServedRuns, within: string) => explain(await runs.select(within), runs.call),
  grid: async (runs: ServedRuns, within: string, by?: string) =>
    gridOfRuns(await runs.select(within), { ...runs.call, by }),
  trends: async (runs: ServedRuns, within: string, by?: string, every?: string) =>
    trends(await runs.select(within), { ...runs.call, by, every }),
  diff: async (runs: ServedRuns, before: string, after: string) =>
    diffDecisions(await runs.select(before), await runs.select(after), runs.call),
  search: (runs: ServedRuns, phrase: string, top: number) =>
    searchRuns(runs.set, phrase, { ...runs.call, top }),
  sql: (runs: ServedRuns, sql: string) => query(runs.set, sql, runs.call),
  /** The keys of the runs, in the order in which a review draws them. */
  reviewOrder: async (runs: ServedRuns, within: string) =>
    inRandomOrder((await runs.select(within)).members, "review").map(({ key }) => key),
  async remarks(runs: ServedRuns, key: string) {
    const run = await oneRun(await runs.select(key), runs.call);
    const { hits, errors } = await scanMotif(run, undefined, runs.call);
    return { hits, errors, suspects: await suspectsOf(run, runs.call) };
  },
};

type Questions = typeof QUESTIONS;
export type Topic = keyof Questions;
export type Details<Name extends Topic> = Parameters<Questions[Name]> extends [unknown, ...infer Rest] ? Rest
  : never;
export type Answer<Name extends Topic> = Awaited<ReturnType<Questions[Name]>>;

export interface Question {
  topic: Topic;
  details: unknown[];
}

export function answer(runs: ServedRuns, { topic, details }: Question): Promise<unknown> {
  return Reflect.apply(QUESTIONS[topic], undefined, [runs, ...details]);
}
