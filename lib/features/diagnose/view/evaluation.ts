import { count } from "../../../model/text.ts";
import { type Block, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { interval, percent } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import type { Accuracy, Evaluation } from "../labels/accuracy.ts";
import { accountBlocks, planBlock } from "./account.ts";

const TRAINED_ON =
  "The offline judge was trained on runs of Who&When, AgentRx, AgentErrorBench, AgentProcessBench " +
  "and Terminal-Bench. On those very runs it scores higher than on new ones.";

const MEASURES = { exact: "right", "top three": "right", "within three": "right" } as const;

function cells({ exact, topThree, withinThree }: Accuracy): string[] {
  return [exact, topThree, withinThree].map((rate) => interval(rate, "percent"));
}

/** Warns when the figures include runs that fell back to the offline judge. */
function fallbackWarning({ judge, results, runs }: Evaluation): Block[] {
  const fallbacks = results.filter((result) => result.judge !== judge).length;
  if (!fallbacks) return [];
  const text = `In ${fallbacks} of ${count(runs, "run")} ${judge} was not used or gave no sound answer, ` +
    "so these figures count the offline judge's picks there.";
  return [block.callout("warn", text)];
}

function notesOn({ judge, successes }: Evaluation): string[] {
  return [
    ...successes ? [`Left out ${count(successes, "run")} that succeeded.`] : [],
    ...judge === "offline" ? [TRAINED_ON] : [],
  ];
}

export function evaluationView(result: Evaluation): Block[] {
  const { judge, runs, exact, topThree, baselines, sets, plan } = result;
  const footer = [...accountBlocks({ ...result, notes: notesOn(result) }), ...skippedBlocks(result.skipped)];
  if (plan) return [planBlock(plan), ...skippedBlocks(result.skipped)];
  if (!runs) {
    return [block.callout("warn", "No run was finished, so none was scored."), ...footer];
  }
  const { longest, random } = baselines;
  const methods: [string, Accuracy][] = [[judge, result], ["longest step", longest], ["random step", random]];
  const bySet = sets.map((set) => [set.name, `${set.runs}`, ...cells(set)]);
  return block.all(
    block.callout("strong", [
      toned("strong", judge),
      ` names the labelled step first in ${percent(exact.value)} of ${count(runs, "run")}, `,
      `and among its three in ${percent(topThree.value)}.`,
    ]),
    fallbackWarning(result),
    block.table(
      { method: "keep", ...MEASURES },
      methods.map(([name, accuracy]) => [name, ...cells(accuracy)]),
    ),
    {
      type: "intervals",
      title: "Exact, with 95% intervals",
      format: "percent",
      rows: methods.map(([label, { exact }]) => ({ label, ...exact })),
    },
    sets.length > 1 && block.table({ set: "keep", runs: "right", ...MEASURES }, bySet),
    footer,
  );
}
