import type { Block, SeriesBlock, SeriesLine } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { percent } from "../../../render/format.ts";
import type { RatedChapter } from "../chapter.ts";

/** A chapter's rating is the state at its end, so it is drawn there. A run starts in full health. */
export function healthChart(chapters: RatedChapter[], marks: SeriesBlock["marks"] = []): SeriesBlock {
  const [{ first, last: firstEnd }] = chapters;
  const points: SeriesLine["points"] = chapters.map(({ last, health }) => [last, health]);
  if (firstEnd > first) points.unshift([first, 1]);
  return block.series("Health", {
    x: { label: "step", domain: [first, Math.max(chapters.at(-1)!.last, first + 1)] },
    y: { domain: [0, 1] },
    lines: [{ name: "health", style: "area", points }],
    marks,
  });
}

export function chapterTable(chapters: RatedChapter[]): Block {
  return block.tableOf(chapters, [
    { title: "chapter", align: "right", cell: (_, index) => `${index}` },
    { title: "steps", fit: "keep", cell: ({ first, last }) => `${first}-${last}` },
    { title: "health", align: "right", cell: ({ health }) => ({ text: percent(health), meter: health }) },
    { title: "unfixed error", align: "right", cell: ({ signs }) => percent(signs.unfixedError) },
    { title: "misread task", align: "right", cell: ({ signs }) => percent(signs.misreadTask) },
    { title: "drift", align: "right", cell: ({ signs }) => percent(signs.drift) },
    { title: "unverified", align: "right", cell: ({ signs }) => percent(signs.unverified) },
  ]);
}

export function healthView(chapters: RatedChapter[]): Block[] {
  return chapters.length ? [healthChart(chapters), chapterTable(chapters)] : [];
}
