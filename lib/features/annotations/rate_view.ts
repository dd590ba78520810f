import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { named, quoted, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { interval } from "../../render/format.ts";
import { motifJudgeBlocks } from "../common/judge_view.ts";
import { problemBlocks } from "../scan/view.ts";
import type { MotifRate } from "./rate_result.ts";

function askForLabels({ toLabel, sheet, labelled, description }: MotifRate): Block[] {
  if (!toLabel.length) return [];
  const where = sheet
    ? `write yes or no under has_mistake in ${sheet}`
    : "give its label in the option labels";
  return [
    block.text(`${count(toLabel.length, "drawn run")} to label. Read each, ${where}, and ask again.`),
    block.facts({ "the mistake": quoted(description) }),
    block.remark(
      `Go in order and skip none: labels count only up to the first gap, which is after ${labelled}.`,
    ),
  ];
}

export function motifRateView(result: MotifRate): Block[] {
  const { motif, runs, scanned, raw, corrected, labelsAlone, labelled, disagreements } = result;
  const rows = [
    corrected && { label: "corrected", ...corrected },
    labelsAlone && { label: `${count(labelled, "label")} alone`, ...labelsAlone },
    raw && { label: `the motif alone, in ${count(scanned, "run")}`, ...raw },
  ].filter((row) => row !== null);
  return block.all(
    corrected
      ? block.callout("strong", [
        named(motif),
        ` is in ${interval(corrected, "percent")} of ${count(runs, "run")}.`,
      ])
      : block.callout("warn", ["The rate of ", named(motif), " is not corrected yet: it needs more labels."]),
    block.intervals("Share of runs, with 95% intervals", "percent", rows),
    askForLabels(result),
    block.fold(
      `The motif differs from ${count(disagreements.length, "label")}`,
      block.table(
        { run: "left", "the motif": "keep" },
        disagreements.map(({ trajectory, fired }) => [
          named(trajectory),
          toned("bad", fired ? "fired wrongly" : "missed it"),
        ]),
      ),
    ),
    motifJudgeBlocks(result),
    problemBlocks(result),
  );
}
