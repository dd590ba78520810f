import { count, groupDigits } from "../../../model/text.ts";
import { type Block, type SeriesBlock, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import type { Chapter } from "../chapter.ts";
import type { Cusum } from "../diagnosis.ts";

export function chaptersView(chapters: Chapter[]): Block[] {
  const heading = block.heading(count(chapters.length, "chapter"));
  if (!chapters.length) return [heading];
  return [
    heading,
    {
      type: "series",
      title: "Tokens per chapter",
      x: { label: "chapter" },
      y: { label: "tokens" },
      lines: [{
        name: "tokens",
        style: "bars",
        points: chapters.map(({ tokens }, index) => [index, tokens]),
      }],
    },
    block.table(
      { chapter: "right", steps: "left", tokens: "right" },
      chapters.map((
        { first, last, tokens },
        index,
      ) => [`${index}`, `${first}-${last}`, groupDigits(tokens)]),
    ),
  ];
}

/** The sums under their threshold, with each drawn at the `x` of its index. */
export function sumsChart({ sums, threshold, alarm }: Cusum, x: SeriesBlock["x"], at: number[]): SeriesBlock {
  return {
    type: "series",
    title: "CUSUM",
    short: true,
    x,
    y: { label: "sum" },
    lines: [{ name: "sum", style: "area", points: sums.map((sum, index) => [at[index], sum]) }],
    rules: [{ y: threshold, label: "threshold" }],
    marks: alarm === null ? [] : [{ x: at[alarm], label: "alarm", tone: "bad" }],
  };
}

export function cusumView(result: Cusum): Block[] {
  const { values, alarm, onset, direction, target } = result;
  const verdict = alarm === null
    ? toned("good", `No alarm in ${count(values.length, "value")}`)
    : toned("bad", `Alarm at index ${alarm}, for a ${direction} that began at index ${onset}`);
  if (!values.length) return [block.heading(verdict)];
  const x: SeriesBlock["x"] = { label: "index", domain: [0, Math.max(1, values.length - 1)] };
  const sums = sumsChart(result, x, [...values.keys()]);
  return [block.heading(verdict), {
    type: "series",
    title: "Values",
    x,
    y: { label: "value" },
    lines: [{ name: "value", points: [...values.entries()] }],
    rules: [{ y: target, label: "target" }],
    marks: sums.marks,
  }, sums];
}
