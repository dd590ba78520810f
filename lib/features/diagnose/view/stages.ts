import { count, groupDigits } from "../../../model/text.ts";
import type { Axis, Block, SeriesBlock, SeriesLine } from "../../../render/blocks.ts";
import { toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import type { Chapter } from "../chapter.ts";
import type { Cusum } from "../diagnosis.ts";

export function chaptersView(chapters: Chapter[]): Block[] {
  const points: SeriesLine["points"] = chapters.map(({ tokens }, index) => [index, tokens]);
  const lines: SeriesLine[] = [{ name: "tokens", style: "bars", points }];
  return block.all(
    block.heading(count(chapters.length, "chapter")),
    chapters.length && block.series("Tokens per chapter", { x: { label: "chapter" }, lines }),
    block.tableOf(chapters, [
      { title: "chapter", align: "right", cell: (_, index) => `${index}` },
      { title: "steps", cell: ({ first, last }) => `${first}-${last}` },
      { title: "tokens", align: "right", cell: ({ tokens }) => groupDigits(tokens) },
    ]),
  );
}

/** The sums under their threshold, with each drawn at the `x` of its index. */
export function sumsChart({ sums, threshold, alarm }: Cusum, x: Axis, at: number[]): SeriesBlock {
  return block.series("CUSUM", {
    short: true,
    x,
    lines: [{ name: "sum", style: "area", points: sums.map((sum, index) => [at[index], sum]) }],
    rules: [{ y: threshold, label: "threshold" }],
    marks: alarm === null ? [] : [{ x: at[alarm], label: "alarm", tone: "bad" }],
  });
}

export function cusumView(result: Cusum): Block[] {
  const { values, alarm, onset, direction, target } = result;
  const verdict = alarm === null
    ? toned("good", `No alarm in ${count(values.length, "value")}`)
    : toned("bad", `Alarm at index ${alarm}, for a ${direction} that began at index ${onset}`);
  if (!values.length) return [block.heading(verdict)];
  const x: Axis = { label: "index", domain: [0, Math.max(1, values.length - 1)] };
  const sums = sumsChart(result, x, [...values.keys()]);
  const lines = [{ name: "value", points: [...values.entries()] }];
  const rules = [{ y: target, label: "target" }];
  return [block.heading(verdict), block.series("Values", { x, lines, rules, marks: sums.marks }), sums];
}
