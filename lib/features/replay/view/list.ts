import type { Experiment, ExperimentList, ReplayList } from "../types.ts";
import type { Block } from "../../../render/blocks.ts";
import { stepLink, type Text } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dateTime, dollars, percent, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { verdictText } from "./verdicts.ts";

function verdictsText({ control, fixes }: Experiment): Text {
  if (!fixes.length) return `baseline: ${control.samples ? percent(control.rate.value) : UNKNOWN}`;
  const tested = fixes.filter(({ racedOnly }) => !racedOnly);
  if (!tested.length) return `no fix found among ${fixes.length}`;
  return tested.flatMap(({ name, verdict }, at) => [at ? `, ${name} ` : `${name} `, verdictText(verdict)]);
}

export function experimentListView({ experiments, skipped }: ExperimentList): Block[] {
  const table = block.tableOf(experiments, [
    { title: "id", cell: ({ id }) => id },
    { title: "started", cell: ({ start }) => dateTime(start) },
    { title: "motif", cell: ({ motif }) => motif },
    { title: "verdicts", fit: "wrap", cell: verdictsText },
    { title: "calls", align: "right", cell: ({ calls }) => String(calls) },
    { title: "cost", align: "right", cell: ({ cost }) => dollars(cost) },
  ]);
  return [experiments.length ? table : block.text("No experiment is saved here."), ...skippedBlocks(skipped)];
}

export function replayListView({ replays, skipped }: ReplayList): Block[] {
  const table = block.tableOf(replays, [
    { title: "id", cell: ({ id }) => id },
    { title: "started", cell: ({ start }) => dateTime(start) },
    { title: "of", cell: (replay) => [`${replay.trajectory} `, stepLink(replay)] },
    { title: "fix", cell: ({ fix = "" }) => fix },
    { title: "samples", align: "right", cell: ({ samples }) => String(samples.length) },
    { title: "cost", align: "right", cell: ({ cost }) => dollars(cost) },
  ]);
  return [replays.length ? table : block.text("No replay is saved here."), ...skippedBlocks(skipped)];
}
