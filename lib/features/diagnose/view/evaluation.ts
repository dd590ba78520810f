import { count } from "../../../model/text.ts";
import { type Block, type Column, toned } from "../../../render/blocks.ts";
import { interval, percent } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/skipped.ts";
import type { Accuracy, Evaluation } from "../labels/accuracy.ts";
import { accountBlocks, planBlock } from "./account.ts";

const TRAINED_ON =
  "The offline judge was trained on runs of Who&When, AgentRx, AgentErrorBench, AgentProcessBench " +
  "and Terminal-Bench. On those very runs it scores higher than on new ones.";

const measureColumns: Column[] = ["exact", "top three", "within three"].map((title) => ({
  title,
  align: "right",
}));

function cells({ exact, topThree, withinThree }: Accuracy): string[] {
  return [exact, topThree, withinThree].map((rate) => interval(rate, "percent"));
}

/** Figures that hold another judge's answers must not pass as the named judge's own. */
function borrowedBlocks({ judge, results, runs }: Evaluation): Block[] {
  const borrowed = results.filter((result) => result.judge !== judge).length;
  if (!borrowed) return [];
  const text = `In ${borrowed} of ${count(runs, "run")} ${judge} was not used or gave no sound answer, ` +
    "so these figures count the offline judge's picks there.";
  return [{ type: "callout", tone: "warn", text }];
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
    return [{ type: "callout", tone: "warn", text: "No run was finished, so none was scored." }, ...footer];
  }
  const methods: [string, Accuracy][] = [[judge, result], ["longest step", baselines.longest], [
    "random step",
    baselines.random,
  ]];
  const bySet: Block = {
    type: "table",
    columns: [{ title: "set", fit: "keep" }, { title: "runs", align: "right" }, ...measureColumns],
    rows: sets.map((set) => [set.name, `${set.runs}`, ...cells(set)]),
  };
  return [
    {
      type: "callout",
      tone: "strong",
      text: [
        toned("strong", judge),
        ` names the labelled step first in ${percent(exact.value)} of ${count(runs, "run")}, `,
        `and among its three in ${percent(topThree.value)}.`,
      ],
    },
    ...borrowedBlocks(result),
    {
      type: "table",
      columns: [{ title: "method", fit: "keep" }, ...measureColumns],
      rows: methods.map(([name, accuracy]) => [name, ...cells(accuracy)]),
    },
    {
      type: "intervals",
      title: "Exact, with 95% intervals",
      format: "percent",
      rows: methods.map(([label, { exact }]) => ({ label, ...exact })),
    },
    ...sets.length > 1 ? [bySet] : [],
    ...footer,
  ];
}
