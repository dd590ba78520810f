import type { Block, SeriesBlock } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { percent } from "../../../render/format.ts";
import type { RatedChapter } from "../chapter.ts";

/** A chapter's rating is the state at its end, so it is drawn there. A run starts in full health. */
export function healthChart(chapters: RatedChapter[], marks: SeriesBlock["marks"] = []): SeriesBlock {
  const [{ first, last: firstEnd }] = chapters;
  const start: [number, number][] = firstEnd > first ? [[first, 1]] : [];
  return {
    type: "series",
    title: "Health",
    x: { label: "step", domain: [first, Math.max(chapters.at(-1)!.last, first + 1)] },
    y: { label: "health", domain: [0, 1] },
    lines: [{
      name: "health",
      style: "area",
      points: [...start, ...chapters.map(({ last, health }): [number, number] => [last, health])],
    }],
    marks,
  };
}

export function chapterTable(chapters: RatedChapter[]): Block {
  const rows = chapters.map(({ first, last, health, signs }, index) => [
    `${index}`,
    `${first}-${last}`,
    { text: percent(health), meter: health },
    ...[signs.unfixedError, signs.misreadTask, signs.drift, signs.unverified].map(percent),
  ]);
  const signs = {
    "unfixed error": "right",
    "misread task": "right",
    drift: "right",
    unverified: "right",
  } as const;
  return block.table({ chapter: "right", steps: "keep", health: "right", ...signs }, rows);
}

export function healthView(chapters: RatedChapter[]): Block[] {
  return chapters.length ? [healthChart(chapters), chapterTable(chapters)] : [];
}
