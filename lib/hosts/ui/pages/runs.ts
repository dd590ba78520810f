import type { Member } from "../../../catalog/member.ts";
import { reasonLine } from "../../../features/grid/wording.ts";
import { isBeingRecorded } from "../../../load/being_recorded.ts";
import { listOfRows, type RunRow } from "../../../model/listing.ts";
import { totalTokens } from "../../../model/summary.ts";
import { groupDigits } from "../../../model/text.ts";
import { dateTime, dollars, duration, number, tokens } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { shortNames } from "../../../render/short_names.ts";
import { type Filter, filtersOf, hitCounts, SHOWN } from "../chosen_runs.ts";
import {
  choice,
  emptyState,
  figures,
  hidden,
  instantForm,
  link,
  list,
  type ListColumn,
  paged,
} from "../controls.ts";
import { addressWith, pathOf } from "../draw.ts";
import type { Page } from "../layout.ts";
import { addressOf } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";

type Row = RunRow & { member: Member };
/** Absent until the first scan has ended. */
type Hits = Map<string, number> | undefined;

const [MOST_MODELS, LONGEST_NAME] = [100, 30];

const alarming = (amount = 0) => h(amount ? "span.hc-bad.hc-strong" : "span.hc-muted", groupDigits(amount));

/** The columns that can be sorted by. */
const MEASURES = new Map<string, [(row: Row, hits: Hits) => number | undefined, (value?: number) => Content]>(
  [
    ["hits", [(row, hits) => hits && (hits.get(row.key) ?? 0), alarming]],
    ["errors", [(row) => row.errors, alarming]],
    ["steps", [(row) => row.steps, number]],
    ["tokens", [(row) => totalTokens(row.usage), tokens]],
    ["cost", [(row) => row.cost, dollars]],
    ["time", [(row) => row.duration, duration]],
    ["started", [(row) => row.start, dateTime]],
  ],
);

function sortingOf(request: PageRequest): { by: string; isUp: boolean } {
  return { by: request.param("sort") || "started", isUp: request.param("order") === "up" };
}

function sorted(rows: Row[], hits: Hits, { by, isUp }: ReturnType<typeof sortingOf>): Row[] {
  const [measure] = MEASURES.get(by) ?? [() => undefined];
  const sign = isUp ? 1 : -1;
  // An unknown value comes last in either order.
  const ranks = Float64Array.from(rows, (row) => sign * (measure(row, hits) ?? sign * Number.MAX_VALUE));
  return [...rows.keys()].sort((a, b) => ranks[a] - ranks[b]).map((place) => rows[place]);
}

/** The newest first. */
function allRows({ runs }: PageRequest): Row[] {
  return runs.kept("rows", () => {
    const rows = runs.set.members.map((member) => Object.assign(member.row(), { member }));
    return sorted(rows, undefined, { by: "started", isUp: false });
  });
}

function outcomeOf(row: Row): Content {
  if (isBeingRecorded(row.source)) return h("span.live", "● open");
  return row.outcome && (row.outcome.success ? h("span.hc-good", "passed") : h("span.hc-bad", "failed"));
}

function taskText({ taskId, task, outcome }: Row): string {
  const reason = outcome?.success === false && reasonLine(outcome.reason, 80);
  return [taskId, reason, task].filter(Boolean).join(" · ");
}

function table(rows: Row[], hits: Hits, request: PageRequest): Content {
  const measures = [...MEASURES].filter(([, [of]]) => rows.some((row) => of(row, hits) !== undefined));
  const { by, isUp } = sortingOf(request);
  const sorters = measures.map(([name], at): ListColumn => {
    const address = request.changed({ sort: name, order: name === by && !isUp ? "up" : "", page: "" });
    return [
      link(address, [name, name === by && (isUp ? " ↑" : " ↓")]),
      `hc-right${at && name !== by ? ".hc-drop" : ""}`,
    ];
  });
  const names = rows.map((row) => request.clean(row.name ?? row.id));
  const short = shortNames(names, LONGEST_NAME);
  const cells = rows.map((row, at) => [
    h("a", { href: pathOf("runs", addressOf(row)), title: names[at] }, short.get(names[at])),
    [outcomeOf(row), row.replayed && ` (${row.replayed})`],
    request.clean(taskText(row)),
    ...measures.map(([, [of, write]]) => write(of(row, hits))),
  ]);
  const columns: ListColumn[] = [["run", "name"], ["outcome"], ["task", "hc-cut"], ...sorters];
  return list(columns, cells, rows.map(({ key }) => `run-${key}`));
}

function totalsOf(rows: Row[], hits: Hits, request: PageRequest): Content {
  const { runs, failed, passed, steps, usage, cost, unpriced } = listOfRows(rows, []).totals;
  // Beside another choice, such a link would lead to more runs than it counts.
  const only = (show: string, amount: number) =>
    amount && !request.param("show")
      ? h("a.hc-count", { href: request.changed({ show, page: "" }, "/runs") }, groupDigits(amount))
      : groupDigits(amount);
  return figures({
    runs: groupDigits(runs),
    failed: failed + passed > 0 && h(failed ? "span.hc-bad" : "span.hc-good", only("failed", failed)),
    passed: failed + passed > 0 && only("passed", passed),
    "with hits": hits && only("with hits", rows.reduce((sum, { key }) => sum + Number(hits.has(key)), 0)),
    steps: groupDigits(steps),
    tokens: usage && tokens(totalTokens(usage)),
    [unpriced ? "cost, where known" : "cost"]: cost !== undefined && dollars(cost),
  });
}

function form(request: PageRequest): Content {
  const { runs, url } = request;
  const models = runs.kept("models", () => {
    const distinct = new Set(runs.set.members.map((run) => run.own("models")));
    return [...new Set([...distinct].flat())].sort().slice(0, MOST_MODELS).map((name) => request.clean(name));
  });
  const placeholder = "Filter: words, a task id, cost>1";
  const value = request.clean(request.param("q"));
  const kept = new URL(request.changed({ q: "", show: "", model: "", page: "" }), url).searchParams;
  return instantForm(
    "/runs",
    h("input", { type: "search", name: "q", value, placeholder, "aria-label": placeholder, "data-key": "f" }),
    hidden(Object.fromEntries(kept)),
    choice("show", request.param("show"), [["", "all runs"], ...Object.keys(SHOWN)]),
    models.length > 1 && choice("model", request.param("model"), [["", "any model"], ...models]),
  );
}

function chips(filters: Filter[], request: PageRequest): Content {
  const shown = filters.filter(({ label }) => label).map(({ param, label }) => {
    const href = request.changed({ [param]: "", page: "" }, "/runs");
    return h("span.chip", request.clean(label!), h("a", { href, "aria-label": "Remove this filter" }, "×"));
  });
  const about = ["causes", "findings"].map((name) =>
    link(addressWith(`/${name}`, { in: request.within }), `its ${name}`)
  );
  return shown.length > 0 && h("div.bar", shown, request.within && about);
}

async function listing(request: PageRequest): Promise<Content> {
  const all = allRows(request);
  const scan = await request.askSoon("scan", "");
  const [hits, filters] = [scan && hitCounts(scan.hits), await filtersOf(request)];
  const chosen = filters.reduce((rows, { test }) => rows.filter(({ member }) => test(member)), all);
  const isReordered = request.param("sort") || request.param("order");
  const [shown, pager] = paged(isReordered ? sorted(chosen, hits, sortingOf(request)) : chosen, request);
  const nothing = all.length
    ? h("p.dim", "No run matches.")
    : emptyState("No runs yet. One shows here as soon as it starts:", "run -- <command>");
  return [
    chips(filters, request),
    totalsOf(chosen, hits, request),
    shown.length ? table(shown, hits, request) : nothing,
    pager,
    request.view(skippedBlocks(request.runs.set.skipped).map((fold) => ({ ...fold, open: false }))),
  ];
}

export async function runsPage(request: PageRequest): Promise<Page> {
  const content = [form(request), await request.part(() => listing(request))];
  return { title: "Runs", section: "Runs", wide: true, isList: true, keys: { f: "filter" }, content };
}
