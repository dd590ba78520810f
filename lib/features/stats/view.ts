import type { RunStats, StatsRow } from "./breakdown.ts";
import { count, groupDigits } from "../../model/text.ts";
import { type Block, type Column, type Text, toned } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { dollars, duration, percent, tokens } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";

interface Figure extends Column {
  value(row: StatsRow): number | undefined;
  cell(value: number | undefined, total: StatsRow): Text;
}

const figures: Figure[] = [
  { title: "calls", value: (row) => row.calls, cell: (calls = 0) => groupDigits(calls) },
  {
    title: "errors",
    value: (row) => row.errors,
    cell: (errors = 0) => toned(errors ? "warn" : "muted", groupDigits(errors)),
  },
  { title: "time", value: (row) => row.time, cell: duration },
  { title: "input", value: (row) => row.usage?.input, cell: tokens },
  { title: "output", fit: "drop", value: (row) => row.usage?.output, cell: tokens },
  { title: "cached", fit: "drop", value: (row) => row.cacheHitRate, cell: percent },
  {
    title: "results",
    fit: "drop",
    value: (row) => row.resultTokens,
    cell: (size) => `${size ? "~" : ""}${tokens(size)}`,
  },
  {
    title: "cost",
    value: (row) => row.cost,
    cell: (cost, total) => ({
      text: dollars(cost),
      meter: total.cost ? (cost ?? 0) / total.cost : undefined,
    }),
  },
];

function section(noun: string, rows: StatsRow[], total: StatsRow): Block[] {
  if (rows.length === 0) return [];
  const known = figures.filter(({ value }) => rows.some((row) => value(row) !== undefined));
  return [block.heading(`By ${noun}`), {
    type: "table",
    columns: [{ title: noun }, ...known.map(({ title, fit }): Column => ({ title, fit, align: "right" }))],
    rows: rows.map((row) => [row.name, ...known.map(({ value, cell }) => cell(value(row), total))]),
  }];
}

function statsView({ runs, total, byTool, byThread, byModel, skipped }: RunStats): Block[] {
  const unpriced = byModel.filter(({ usage, cost }) => usage && cost === undefined).map(({ name }) => name);
  const notes = [
    byTool.some(({ usage }) => usage) &&
    "A reply's tokens and cost are shared among the tools that it calls.",
    total.cost === undefined && unpriced.length > 0 && `No price is known for ${unpriced.join(", ")}.`,
    !total.usage && "The log does not record tokens.",
  ].filter(Boolean).join(" ");
  return block.all(
    block.heading(runs.length === 1 ? `Run ${runs[0]}` : count(runs.length, "run")),
    block.figures({
      "model calls": groupDigits(total.calls),
      duration: duration(total.time),
      "input tokens": tokens(total.usage?.input),
      "output tokens": tokens(total.usage?.output),
      "cache hits": percent(total.cacheHitRate),
      cost: dollars(total.cost),
    }),
    section("tool", byTool, total),
    byThread.length > 1 && section("thread", byThread, total),
    section("model", byModel, total),
    notes && block.remark(notes),
    skippedBlocks(skipped),
  );
}

export const views = { stats: statsView };
