import { reasonLine } from "../../../features/grid/wording.ts";
import { isBeingRecorded } from "../../../load/being_recorded.ts";
import { sorted } from "../../../catalog/row_query.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import { listOfRows, type RunRow } from "../../../model/listing.ts";
import { totalTokens } from "../../../model/summary.ts";
import { groupDigits } from "../../../model/text.ts";
import { type Block, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { withoutMiddle } from "../../../render/clean.ts";
import { dateTime, dollars, duration, number, tokens } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { choice, emptyState, link, list, live } from "../controls.ts";
import type { Page } from "../layout.ts";
import { type PageRequest, pathOf } from "../page_request.ts";
import { addressOf } from "../served_runs.ts";

type Row = RunRow & { hits: number };

const PAGE_SIZE = 100;
const MOST_MODELS = 100;

const alarming = (amount = 0) => h(amount ? "span.hc-bad.hc-strong" : "span.hc-muted", groupDigits(amount));

/** The columns that can be sorted by. */
const MEASURES = new Map<string, [(row: Row) => number | undefined, (value?: number) => Content]>([
  ["hits", [(row) => row.hits, alarming]],
  ["errors", [(row) => row.errors, alarming]],
  ["steps", [(row) => row.steps, number]],
  ["tokens", [(row) => totalTokens(row.usage), tokens]],
  ["cost", [(row) => row.cost, dollars]],
  ["time", [(row) => row.duration, duration]],
  ["started", [(row) => row.start, dateTime]],
]);

const FILTERS = new Map<string, (row: Row) => boolean>([
  ["failed", (row) => row.outcome?.success === false],
  ["passed", (row) => row.outcome?.success === true],
  ["no outcome", (row) => !row.outcome],
  ["with hits", (row) => row.hits > 0],
  ["with errors", (row) => row.errors > 0],
]);

function sortingOf(request: PageRequest): { by: string; isUp: boolean } {
  return { by: request.param("sort") || "started", isUp: request.param("order") === "up" };
}

function chosenRows(rows: Row[], request: PageRequest): Row[] {
  const words = request.param("q").toLowerCase().split(/\s+/);
  const model = request.param("model");
  const isFiltered = model || words.some(Boolean);
  const chosen = rows.filter(FILTERS.get(request.param("show")) ?? Boolean).filter((row) => {
    if (!isFiltered) return true;
    const text = [
      row.id,
      row.name,
      row.task,
      row.taskId,
      row.format,
      row.source,
      ...Object.values(row.metadata ?? {}),
    ].join(" ").toLowerCase();
    return words.every((word) => text.includes(word)) && (!model || row.models.includes(model));
  });
  const { by, isUp } = sortingOf(request);
  const [measure] = MEASURES.get(by) ?? [() => undefined];
  const sign = isUp ? 1 : -1;
  // An unknown value comes last in either order.
  const rank = (row: Row) => sign * (measure(row) ?? sign * Number.MAX_VALUE);
  return chosen.sort((a, b) => rank(a) - rank(b));
}

function outcomeOf(row: Row): Content {
  if (isBeingRecorded(row.source)) return h("span.live", "● open");
  return row.outcome && (row.outcome.success ? h("span.hc-good", "passed") : h("span.hc-bad", "failed"));
}

function taskText({ taskId, task, outcome }: Row): string {
  const reason = outcome?.success === false && reasonLine(outcome.reason, 80);
  return [taskId, reason, task].filter(Boolean).join(" · ");
}

function table(rows: Row[], request: PageRequest): Content {
  const measures = [...MEASURES].filter(([, [of]]) => rows.some((row) => of(row) !== undefined));
  const { by, isUp } = sortingOf(request);
  const sorters = measures.map(([name]): [Content, string] => {
    const address = request.changed({ sort: name, order: name === by && !isUp ? "up" : "", page: "" });
    return [link(address, [name, name === by && (isUp ? " ↑" : " ↓")]), "hc-right"];
  });
  const cells = rows.map((row) => [
    link(pathOf("runs", addressOf(row)), withoutMiddle(request.clean(row.name ?? row.id), 28)),
    [outcomeOf(row), row.replayed && ` (${row.replayed})`],
    request.clean(taskText(row)),
    ...measures.map(([, [of, write]]) => write(of(row))),
  ]);
  return list([["run"], ["outcome"], ["task", "hc-cut"], ...sorters], cells);
}

function pagedTable(rows: Row[], request: PageRequest): Content {
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, parseInt(request.param("page")) || 1));
  const pager = h(
    "div.bar",
    h("span.dim", `Page ${page} of ${pages}`),
    page > 1 && link(request.changed({ page: page - 1 }), "Previous", "k"),
    page < pages && link(request.changed({ page: page + 1 }), "Next", "j"),
  );
  return [table(rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), request), pages > 1 && pager];
}

function totalsOf(rows: Row[]): Block {
  const { runs, failed, passed, steps, usage, cost, unpriced } = listOfRows(rows, []).totals;
  return block.figures({
    runs: groupDigits(runs),
    failed: failed + passed > 0 && toned(failed ? "bad" : "good", groupDigits(failed)),
    "with hits": groupDigits(rows.filter(({ hits }) => hits).length),
    steps: groupDigits(steps),
    tokens: usage && tokens(totalTokens(usage)),
    [unpriced ? "cost, where known" : "cost"]: cost !== undefined && dollars(cost),
  });
}

function filters(rows: Row[], request: PageRequest): Content {
  const models = [...new Set(rows.flatMap((row) => row.models))].sort().slice(0, MOST_MODELS);
  const [within, placeholder] = [request.param("in"), "Filter by task, id or file"];
  const value = request.clean(request.param("q"));
  return h(
    "form.bar",
    { "data-instant": true },
    h("input", { type: "search", name: "q", value, placeholder, "aria-label": placeholder, "data-key": "f" }),
    ["in", "sort", "order"].map((name) => h("input", { type: "hidden", name, value: request.param(name) })),
    choice("show", request.param("show"), [["", "all runs"], ...FILTERS.keys()]),
    models.length > 1 &&
      choice("model", request.param("model"), [
        ["", "any model"],
        ...models.map((name) => request.clean(name)),
      ]),
    within &&
      h("span.end", `In ${request.clean(within)} · `, link(request.changed({}, "/findings"), "its findings")),
  );
}

export async function runsPage(request: PageRequest): Promise<Page> {
  const { runs } = request;
  const [version, hits] = [runs.version(), await runs.hitCounts()];
  const rowsOf = ({ members }: RunSet) =>
    sorted(members, "start").map((member) =>
      Object.assign(member.row(), { hits: hits.get(member.key) ?? 0 })
    );
  const all = request.param("in")
    ? rowsOf(await runs.select(request.param("in")))
    : await runs.library.remembered("rows", version, () => Promise.resolve(rowsOf(runs.set)));
  const rows = chosenRows(all, request);
  const nothing = all.length
    ? h("p.dim", "No run matches.")
    : emptyState("No runs yet. One shows here as soon as it starts:", "run -- <command>");
  const changing = [
    request.view([totalsOf(rows)]),
    rows.length ? pagedTable(rows, request) : nothing,
    request.view(skippedBlocks(runs.set.skipped).map((fold) => ({ ...fold, open: false }))),
  ];
  return {
    title: "Runs",
    section: "Runs",
    wide: true,
    content: [filters(all, request), live("/version", version, changing)],
  };
}
