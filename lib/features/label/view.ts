import type { LabelResult } from "../../model/listing.ts";
import { count, groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";

function labelsView({ labels, skipped }: LabelResult): Block[] {
  const runs = labels.length === 1 ? `run ${labels[0].id}` : count(labels.length, "run");
  const tasks = [...new Set(labels.flatMap(({ taskId }) => taskId ?? []))];
  const outcomes = Map.groupBy(
    labels.flatMap(({ outcome }) => outcome ?? []),
    ({ success }) => success ? "pass" : "fail",
  );
  const parts = [
    ...[...outcomes].map(([word, { length }]) =>
      labels.length === 1 ? word : `${groupDigits(length)} ${word}`
    ),
    ...tasks.length > 1 ? [count(tasks.length, "task")] : tasks.map((task) => `task ${task}`),
  ];
  const text = parts.length ? `Labelled ${runs}: ${parts.join(", ")}.` : `Removed the labels of ${runs}.`;
  return [block.callout("good", text), ...skippedBlocks(skipped)];
}

export const views = { labels: labelsView };
