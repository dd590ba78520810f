import { totalTokens, type UsageAndCost } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dollars, tokens } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { setDiffView } from "../diff/view/set_diff.ts";
import { causeTable } from "../explain/view.ts";
import { gridBlocks } from "../grid/view.ts";
import { stopText } from "./gate.ts";
import type { SuiteDraft, SuiteEstimate, SuiteResult } from "./result.ts";

const MOST_CAUSES = 5;

function spentText(calls: number, { usage, cost }: UsageAndCost): string {
  const parts = [
    count(calls, "call"),
    usage && `${tokens(totalTokens(usage))} tokens`,
    cost !== undefined && dollars(cost),
  ];
  return parts.filter(Boolean).join(", ");
}

function resumedText(tries: number): string {
  return `An earlier start had made ${tries} more; --fresh starts over.`;
}

function estimateBlocks({ grid, resumed }: SuiteResult, estimate: SuiteEstimate): block.Parts {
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
    resumed > 0 && block.remark(resumedText(resumed)),
  ];
}

function causeBlocks({ causes, runs, id, stopped }: SuiteResult): block.Parts {
  if (runs.every(({ outcome }) => outcome?.success)) return [];
  const more = causes.length - MOST_CAUSES;
  return [
    causes.length
      ? [
        block.heading("Why they fail"),
        causeTable({ causes: causes.slice(0, MOST_CAUSES) }),
        more > 0 && block.remark(`… and ${count(more, "more cause")}`),
      ]
      // Ctrl-C does not wait for the search.
      : stopped !== "aborted" && block.remark("No cause of the failures stands out from chance."),
    block.next("The evidence", `explain --where eval=${id}`),
    causes.length > 0 && block.next("Look for a fix", `improve --where eval=${id} --dry-run`),
  ];
}

function suiteView(result: SuiteResult): Block[] {
  const { estimate, grid, tries, resumed, notes, diff } = result;
  const noteList = block.list(notes.map((note) => quoted(note, "warn")));
  if (estimate) return block.all(estimateBlocks(result, estimate), noteList);
  const stop = stopText(result);
  return block.all(
    gridBlocks(grid),
    block.remarks([
      `${count(tries.length - resumed, "try", "tries")}: ${spentText(result.calls, result)}.`,
      resumed > 0 && resumedText(resumed),
    ]),
    noteList,
    !diff && causeBlocks(result),
    diff &&
      [
        block.heading("Against the baseline"),
        setDiffView(diff).filter(({ type }) => !(stop && type === "callout")),
      ],
    stop && block.callout("warn", stop),
  );
}

function draftView({ suite, yaml, path, skipped }: SuiteDraft): Block[] {
  if (!path) return [{ type: "code", text: yaml }, ...skippedBlocks(skipped)];
  const left = suite.command ? "Read its command, and add a check." : "Give it a command and a check.";
  return block.all(
    block.callout("good", `Drafted ${count(suite.tasks.length, "task")} in ${path}. ${left}`),
    skippedBlocks(skipped),
  );
}

export const views = { suite: suiteView, "suite-draft": draftView };
