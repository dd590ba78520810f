import type { Block, SeriesBlock } from "../../../render/blocks.ts";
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
  const titles = ["health", "unfixed error", "misread task", "drift", "unverified"];
  return {
    type: "table",
    columns: [
      { title: "chapter", align: "right" },
      { title: "steps", fit: "keep" },
      ...titles.map((title) => ({ title, align: "right" as const })),
    ],
    rows: chapters.map((
      { first, last, health, signs: { unfixedError, misreadTask, drift, unverified } },
      index,
    ) => [
      `${index}`,
      `${first}-${last}`,
      { text: percent(health), meter: health },
      ...[unfixedError, misreadTask, drift, unverified].map(percent),
    ]),
  };
}

export function healthView(chapters: RatedChapter[]): Block[] {
  return chapters.length ? [healthChart(chapters), chapterTable(chapters)] : [];
}
