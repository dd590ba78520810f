import { win32 } from "node:path";
import type { ListTotals, RunGroup, RunList, RunRow } from "../../model/listing.ts";
import { ownId, runArgument } from "../../model/run_name.ts";
import { totalTokens } from "../../model/summary.ts";
import { count, excerpt, groupDigits } from "../../model/text.ts";
import type { Block, HistogramBlock } from "../../render/blocks.ts";
import { named, quoted, type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dateTime, dollars, duration, interval, percent, tokens, UNKNOWN } from "../../render/format.ts";
import { skippedBlocks, warningBlocks } from "../../render/left_out.ts";
import { reasonLine } from "../grid/wording.ts";

/** Fewer values than this show no distribution. */
const LEAST_FOR_CHART = 5;
const LONGEST_KEPT_ID = 16;
const RANDOM_ID = /^[\da-f]{8}[\da-f-]{8,}$/i;

interface RowColumn extends block.ColumnOf<RunRow> {
  /** A column that no row has a value for is left out. */
  has?(row: RunRow): unknown;
}

/** A long random id is cut to a prefix that still names it among `rows`. */
function shortIds(rows: RunRow[]): Map<RunRow, string> {
  const ids = new Map<RunRow, string>();
  const holders = new Map<string, RunRow>();
  for (const row of rows) {
    const id = ownId(row);
    const prefix = RANDOM_ID.test(id) ? id.slice(0, 8) : id;
    const holder = holders.getOrInsert(prefix, row);
    if (holder === row) ids.set(row, prefix);
    else ids.set(row, id).set(holder, ownId(holder));
  }
  return ids;
}

function columnsFor(rows: RunRow[]): RowColumn[] {
  const ids = shortIds(rows);
  const sharesIds = rows.some((row) => ownId(row) !== row.id);
  const figure = { align: "right" } as const;
  const crowded = sharesIds || rows.some(({ outcome }) => outcome?.success === false && outcome.reason)
    ? "drop"
    : undefined;
  const columns: RowColumn[] = [
    {
      title: "run",
      fit: ids.values().every((id) => id.length <= LONGEST_KEPT_ID) ? "keep" : undefined,
      cell: (row) => ({ ...named(ids.get(row) ?? row.id), link: { trajectory: row.id, step: 0 } }),
    },
    { title: "name", has: (row) => row.name, cell: (row) => ({ ...named(row.name ?? ""), quoted: true }) },
    { title: "file", has: () => sharesIds, cell: (row) => named(win32.basename(row.source ?? "")) },
    {
      title: "replay",
      fit: "keep",
      has: (row) => row.replayed,
      cell: (row) => toned("accent", row.replayed ?? ""),
    },
    {
      title: "task",
      fit: "cut",
      cell: ({ task, taskId }) =>
        quoted(excerpt([taskId, task].filter((part) => part !== undefined).join(": ") || UNKNOWN, 100)),
    },
    { title: "steps", ...figure, cell: (row) => groupDigits(row.steps) },
    { title: "tokens", ...figure, fit: crowded, cell: (row) => tokens(totalTokens(row.usage)) },
    { title: "cost", ...figure, cell: (row) => dollars(row.cost) },
    { title: "duration", ...figure, fit: crowded, cell: (row) => duration(row.duration) },
    {
      title: "errors",
      ...figure,
      fit: crowded,
      cell: ({ errors }) => toned(errors ? "warn" : "muted", groupDigits(errors)),
    },
    {
      title: "outcome",
      fit: rows.some(({ outcome }) => outcome) ? "keep" : "drop",
      cell: ({ outcome }) =>
        outcome ? outcome.success ? toned("good", "pass") : toned("bad", "fail") : UNKNOWN,
    },
    {
      title: "reason",
      fit: "cut",
      has: ({ outcome }) => outcome?.success === false && outcome.reason,
      cell: ({ outcome }) => quoted(outcome?.success ? "" : reasonLine(outcome?.reason, 100), "muted"),
    },
    {
      title: "started",
      fit: "drop",
      has: (row) => !sharesIds && row.start,
      cell: (row) => toned("muted", dateTime(row.start)),
    },
  ];
  return columns.filter(({ has }) => !has || rows.some(has));
}

function totalBlocks({ runs, steps, usage, cost, unpriced, passed, failed }: ListTotals): Block[] {
  const items: [string, Text][] = [[runs === 1 ? "run" : "runs", groupDigits(runs)], [
    "steps",
    groupDigits(steps),
  ]];
  if (usage) items.push(["tokens", tokens(totalTokens(usage))], ["cost", dollars(cost)]);
  if (passed + failed > 0) items.push(["passed", groupDigits(passed)], ["failed", groupDigits(failed)]);
  const left = `The cost leaves out ${count(unpriced, "run")} of unknown price or tokens.`;
  const note = toned("muted", `${left} Set prices in the config.`);
  return block.all({ type: "figures", items }, unpriced && block.text(note));
}

function distributions(rows: RunRow[]): Block[] {
  const charts: [string, HistogramBlock["format"], (row: RunRow) => number | undefined][] = [
    ["Steps", "number", (row) => row.steps],
    ["Tokens", "tokens", (row) => totalTokens(row.usage)],
    ["Cost", "dollars", (row) => row.cost],
    ["Duration", "duration", (row) => row.duration],
  ];
  return charts.flatMap(([title, format, valueOf]) => {
    const values = rows.flatMap((row) => valueOf(row) ?? []);
    return values.length < LEAST_FOR_CHART || values.every((value) => value === values[0])
      ? []
      : { type: "histogram", title: `${title} per run`, format, values };
  });
}

function groupTable(by: string, groups: RunGroup[]): Block {
  return block.tableOf(groups, [
    {
      title: by,
      fit: "cut",
      cell: ({ value }) => value === null ? toned("muted", "(none)") : quoted(excerpt(value, 100)),
    },
    { title: "runs", align: "right", cell: ({ runs }) => groupDigits(runs) },
    {
      title: "pass rate (95%)",
      cell: ({ passRate }) =>
        passRate ? { text: interval(passRate, "percent"), meter: passRate.value } : UNKNOWN,
    },
    {
      title: "cost",
      align: "right",
      cell: ({ cost, unpriced }) =>
        cost === undefined ? UNKNOWN : `${unpriced ? "over " : ""}${dollars(cost)}`,
    },
    {
      title: "spent on failures",
      align: "right",
      cell: ({ failedCostShare: share }) => share === undefined ? UNKNOWN : percent(share),
    },
  ]);
}

export function listView(
  { runs, totals, skipped, by, groups }: RunList,
  { rows = Infinity, charts = true } = {},
): Block[] {
  if (runs.length === 0) return [block.text("No runs."), ...skippedBlocks(skipped)];
  if (by && groups) {
    return block.all(
      totalBlocks(totals),
      groupTable(by, groups),
      warningBlocks(runs),
      skippedBlocks(skipped),
    );
  }
  return block.all(
    totalBlocks(totals),
    charts && distributions(runs),
    block.tableOf(runs.slice(0, rows), columnsFor(runs)),
    warningBlocks(runs),
    skippedBlocks(skipped),
    runs[0].source && block.next("Open one", `inspect ${runArgument(runs[0])}`),
  );
}

export const views = { runs: listView };
