import { totalTokens, type UsageAndCost } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import { type Block, quoted } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { dollars, tokens } from "../../render/format.ts";
import { gridBlocks } from "../grid/view.ts";
import type { SuiteEstimate, SuiteResult } from "./result.ts";

const STOPS = {
  cap: "Stopped at the cap on calls.",
  cost: "Stopped by the cap in dollars.",
  aborted: "Interrupted.",
  outage: "Stopped, since the provider fails every try.",
};

export function stopText({ stopped }: SuiteResult): string | undefined {
  return stopped && `${STOPS[stopped]} What is done is kept, and the same command goes on from there.`;
}

function spentText(calls: number, { usage, cost }: UsageAndCost): string {
  const parts = [
    count(calls, "call"),
    usage && `${tokens(totalTokens(usage))} tokens`,
    cost !== undefined && dollars(cost),
  ];
  return parts.filter(Boolean).join(", ");
}

function estimateBlocks({ grid }: SuiteResult, estimate: SuiteEstimate): block.Parts {
  const { tries, calls, maxCalls, maxCost } = estimate;
  const size = `${count(grid.tasks.length, "task")} under ${count(grid.variants.length, "variant")}`;
  const likely = calls === undefined
    ? "It has not run here yet, so its cost is not known: one --task with --repeat 1 would tell."
    : `Going by its last tries, that is about ${spentText(calls, estimate)}.`;
  const cap = `The cap is ${count(maxCalls, "call")}${maxCost === undefined ? "" : ` and $${maxCost}`}.`;
  return [
    block.callout(
      "strong",
      `Dry run, nothing was started. At most ${count(tries, "try", "tries")}, of ${size}.`,
    ),
    block.text(`${likely} ${cap}`),
  ];
}

function suiteView(result: SuiteResult): Block[] {
  const { estimate, grid, tries, resumed, notes, id } = result;
  const noteList = block.list(notes.map((note) => quoted(note, "warn")));
  if (estimate) return block.all(estimateBlocks(result, estimate), noteList);
  const stop = stopText(result);
  return block.all(
    gridBlocks(grid),
    block.remarks([
      `${count(tries.length - resumed, "try", "tries")}: ${spentText(result.calls, result)}.`,
      resumed > 0 && `An earlier start had made ${resumed} more; --fresh starts over.`,
    ]),
    noteList,
    stop && block.callout("warn", stop),
    result.runs.some(({ outcome }) => !outcome?.success) &&
      block.next("The failures", `ls --failed --where eval=${id}`),
  );
}

export const views = { suite: suiteView };
