import type { ExperimentList, ReplayList } from "../types.ts";
import { type Block, stepLink, toned } from "../../../render/blocks.ts";
import { dateTime, dollars, percent, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/skipped.ts";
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
  const columns = [
    ...["id", "started", "motif"].map((title) => ({ title })),
    { title: "verdicts", fit: "wrap" as const },
    ...["calls", "cost"].map((title) => ({ title, align: "right" as const })),
  ];
  const table: Block = rows.length
    ? { type: "table", columns, rows }
    : { type: "text", text: "No experiment is saved here." };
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
  const columns = [
    ...["id", "started", "of", "fix"].map((title) => ({ title })),
    ...["samples", "cost"].map((title) => ({ title, align: "right" as const })),
  ];
  const table: Block = rows.length
    ? { type: "table", columns, rows }
    : { type: "text", text: "No replay is saved here." };
  return [table, ...skippedBlocks(skipped)];
}
