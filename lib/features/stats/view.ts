import type { RunStats, StatsRow } from "./breakdown.ts";
import { count, groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { aliased, type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dollars, duration, percent, tokens } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";

const PROGRAMS_SHOWN = 15;

type Writer = (value: number | undefined) => Text;

function section(noun: string, rows: StatsRow[], total: StatsRow): Block[] {
  /** A column of numbers, which is left out if no row has one. */
  const figure = (title: string, of: (row: StatsRow) => number | undefined, write: Writer, fit?: "drop") =>
    rows.some((row) => of(row) !== undefined) &&
    { title, fit, align: "right" as const, cell: (row: StatsRow) => write(of(row)) };
  const errorsCell: Writer = (errors = 0) => toned(errors ? "warn" : "muted", groupDigits(errors));
  const costCell: Writer = (cost) => ({
    text: dollars(cost),
    meter: total.cost ? (cost ?? 0) / total.cost : undefined,
  });
  const table = block.tableOf(rows, [
    { title: noun, cell: ({ name }, at) => noun === "program" ? aliased(name, `program ${at + 1}`) : name },
    figure("calls", (row) => row.calls, (calls = 0) => groupDigits(calls)),
    figure("errors", (row) => row.errors, errorsCell),
    figure("time", (row) => row.time, duration),
    figure("input", (row) => row.usage?.input, tokens),
    figure("output", (row) => row.usage?.output, tokens, "drop"),
    figure("cached", (row) => row.cacheHitRate, percent, "drop"),
    figure("results", (row) => row.resultTokens, (size) => `${size ? "~" : ""}${tokens(size)}`, "drop"),
    figure("cost", (row) => row.cost, costCell),
  ]);
  return rows.length ? [block.heading(`By ${noun}`), table] : [];
}

function statsView({ runs, total, byTool, byProgram, byThread, byModel, skipped }: RunStats): Block[] {
  const unpriced = byModel.filter(({ usage, cost }) => usage && cost === undefined).map(({ name }) => name);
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
    section("program", byProgram.slice(0, PROGRAMS_SHOWN), total),
    byProgram.length > PROGRAMS_SHOWN &&
      block.remark(
        `And ${count(byProgram.length - PROGRAMS_SHOWN, "more program")}, in the result's byProgram.`,
      ),
    byThread.length > 1 && section("thread", byThread, total),
    section("model", byModel, total),
    block.remarks([
      byTool.some(({ usage }) => usage) &&
      "A reply's tokens and cost are shared among the tools that it calls.",
      total.cost === undefined && unpriced.length > 0 && `No price is known for ${unpriced.join(", ")}.`,
      !total.usage && "The log does not record tokens.",
    ]),
    skippedBlocks(skipped),
  );
}

export const views = { stats: statsView };
