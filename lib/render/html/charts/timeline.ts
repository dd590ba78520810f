import * as Plot from "@observablehq/plot";
import type { TimelineBlock } from "../../blocks.ts";
import { flagSymbol, type Tone } from "../../spans.ts";
import { fraction, timelineDomain } from "../../scales.ts";
import { colourOfGroup, TONE_COLOURS } from "../style.ts";
import { bottomAxis, type Canvas, type Chart, firstOf, roomFor, rowAxis, sharedFrame } from "./frame.ts";

const MOST_LANES = 16;

/** Kinds of flag that can fall on one step lie on different sides of its bar: -1 is above, and 0 is on it. */
const SIDES: Partial<Record<Tone, number>> = { warn: -1, bad: 1, accent: 1 };

/** Keeps the last of the items that would be drawn on the same spot. */
function distinct<Item>(items: Item[], spotOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [spotOf(item), item])).values()];
}

export function timeline(block: TimelineBlock, canvas: Canvas): Chart {
  const x = timelineDomain(block);
  const axis = bottomAxis(block.x, x, canvas);
  const lanes = block.lanes.slice(0, MOST_LANES);
  // Flags alone line up with nothing, so their lanes' names may take more room.
  const hasBars = block.bars.length > 0;
  const marginLeft = hasBars ? sharedFrame(canvas).marginLeft : roomFor(lanes, canvas.width * 0.45);
  const laneHeight = !hasBars ? 24 : lanes.length > 4 ? 34 : 42;

  const slots = Math.floor(canvas.width / 4);
  const slot = (at: number) => Math.round(fraction(at, x) * slots);
  const isShown = ({ lane }: { lane: number }) => lane < MOST_LANES;
  const byGroup = Map.groupBy(block.bars.filter(isShown), ({ group }) => group);
  // Of the bars that share a spot, one of the rarest group shows.
  const bars = distinct(
    [...byGroup.values()].sort((a, b) => b.length - a.length).flat(),
    ({ lane, from, to }) => `${lane} ${slot(from)} ${slot(to)}`,
  );
  const flags = distinct(
    block.flags.filter(isShown),
    (flag) => `${flag.lane} ${slot(flag.x) >> 1} ${flag.tone}`,
  );
  const groups = [...byGroup.keys()];
  const pad = Math.max(axis.pad, (x[1] - x[0]) / slots / 2);
  const { trajectory } = block;
  const hrefAt = (step: number) => trajectory === undefined ? undefined : canvas.href?.({ trajectory, step });

  const barMarks = groups.map((name, at) =>
    Plot.barX(bars.filter(({ group }) => group === name), {
      y: "lane",
      x1: ({ from }) => from - pad,
      x2: ({ to }) => to + pad,
      href: ({ from }) => hrefAt(from),
      fill: colourOfGroup(name, at),
      ...x[1] - x[0] < slots && { insetLeft: 0.6, insetRight: 0.6, rx: 2 },
    })
  );
  const flagMarks = [...Map.groupBy(flags, ({ tone }) => tone)].map(([tone, data]) =>
    Plot.text(data, {
      x: "x",
      y: "lane",
      text: () => flagSymbol(tone),
      href: (flag) => hrefAt(flag.x),
      fill: TONE_COLOURS[tone],
      fontWeight: 700,
      fontSize: tone === "bad" ? 15 : 11,
      dy: hasBars ? 0.37 * laneHeight * (SIDES[tone] ?? 0) : 0,
    })
  );
  const flagKeys = distinct(block.flags, ({ label }) => label)
    .map(({ label, tone }) => ({ symbol: flagSymbol(tone), colour: TONE_COLOURS[tone], label }));
  return {
    legend: [
      ...groups.map((label, at) => ({ symbol: "■", colour: colourOfGroup(label, at), label })),
      ...flagKeys,
    ],
    note: firstOf(MOST_LANES, block.lanes.length, "lane"),
    plot: {
      ...sharedFrame(canvas),
      marginLeft,
      marginTop: 6,
      marginBottom: 22,
      height: 28 + laneHeight * lanes.length,
      x: axis.x,
      y: { type: "band", domain: [...lanes.keys()], paddingInner: 0.58, paddingOuter: 0.29 },
      marks: [
        axis.marks,
        rowAxis(lanes, marginLeft, canvas),
        Plot.ruleY([...lanes.keys()], { strokeOpacity: 0.08 }),
        barMarks,
        flagMarks,
      ],
    },
  };
}
