import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { interval, percent } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import type { Accuracy, Evaluation } from "../labels/accuracy.ts";
import { accountBlocks, planBlock } from "../../common/judge_view.ts";

const TRAINED_ON =
  "The offline judge was trained on runs of Who&When, AgentRx, AgentErrorBench, AgentProcessBench " +
  "and Terminal-Bench. On those very runs it scores higher than on new ones.";

const accuracyColumns: block.ColumnOf<Accuracy>[] = [
  { title: "exact", align: "right", cell: ({ exact }) => interval(exact, "percent") },
  { title: "top three", align: "right", cell: ({ topThree }) => interval(topThree, "percent") },
  { title: "within three", align: "right", cell: ({ withinThree }) => interval(withinThree, "percent") },
];

/** Warns when the figures include runs that fell back to the offline judge. */
function fallbackWarning({ judge, results, runs }: Evaluation): Block[] {
  const fallbacks = results.filter((result) => result.judge !== judge).length;
  if (!fallbacks) return [];
  const text = `In ${fallbacks} of ${count(runs, "run")} ${judge} was not used or gave no sound answer, ` +
    "so these figures count the offline judge's picks there.";
  return [block.callout("warn", text)];
}

function notesOn({ judge, successes, notes }: Evaluation): string[] {
  return [
    ...notes,
    ...successes ? [`Left out ${count(successes, "run")} that succeeded.`] : [],
    ...judge === "offline" ? [TRAINED_ON] : [],
  ];
}

export function evaluationView(result: Evaluation): Block[] {
  const { judge, runs, exact, topThree, baselines, sets, plan } = result;
  const footer = [...accountBlocks({ ...result, notes: notesOn(result) }), ...skippedBlocks(result.skipped)];
  if (plan) return [planBlock(plan), ...skippedBlocks(result.skipped)];
  if (!runs) return [block.callout("warn", "No run was finished, so none was scored."), ...footer];
  const methods = [
    { ...result, label: judge },
    { ...baselines.longest, label: "longest step" },
    { ...baselines.random, label: "random step" },
  ];
  const rates = methods.map(({ label, exact }) => ({ label, ...exact }));
  return block.all(
    block.callout("strong", [
      toned("strong", judge),
      ` names the labelled step first in ${percent(exact.value)} of ${count(runs, "run")}, `,
      `and among its three in ${percent(topThree.value)}.`,
    ]),
    fallbackWarning(result),
    block.tableOf(methods, [
      { title: "method", fit: "keep", cell: ({ label }) => label },
      ...accuracyColumns,
    ]),
    block.intervals("Exact, with 95% intervals", "percent", rates),
    sets.length > 1 && block.tableOf(sets, [
      { title: "set", fit: "keep", cell: ({ name }) => name },
      { title: "runs", align: "right", cell: ({ runs }) => `${runs}` },
      ...accuracyColumns,
    ]),
    footer,
  );
}
