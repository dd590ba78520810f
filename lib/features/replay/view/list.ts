import type { ExperimentList, ReplayList } from "../types.ts";
import { type Block, stepLink, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { dateTime, dollars, percent, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { VERDICT_TONES } from "./verdicts.ts";

export function experimentListView({ experiments, skipped }: ExperimentList): Block[] {
  const rows = experiments.map(({ id, start, motif, control, fixes, calls, cost }) => [
    id,
    dateTime(start),
    motif,
    fixes.length
      ? fixes.flatMap((
        { name, verdict },
        index,
      ) => [`${index ? ", " : ""}${name} `, toned(VERDICT_TONES[verdict], verdict)])
      : `baseline: ${control.samples ? percent(control.rate.value) : UNKNOWN}`,
    String(calls),
    dollars(cost),
  ]);
  const columns = {
    id: "left",
    started: "left",
    motif: "left",
    verdicts: "wrap",
    calls: "right",
    cost: "right",
  } as const;
  const table = rows.length ? block.table(columns, rows) : block.text("No experiment is saved here.");
  return [table, ...skippedBlocks(skipped)];
}

export function replayListView({ replays, skipped }: ReplayList): Block[] {
  const rows = replays.map((replay) => [
    replay.id,
    dateTime(replay.start),
    [`${replay.trajectory} `, stepLink(replay)],
    replay.fix ?? "",
    String(replay.samples.length),
    dollars(replay.cost),
  ]);
  const columns = {
    id: "left",
    started: "left",
    of: "left",
    fix: "left",
    samples: "right",
    cost: "right",
  } as const;
  const table = rows.length ? block.table(columns, rows) : block.text("No replay is saved here.");
  return [table, ...skippedBlocks(skipped)];
}
