import type { GridCell, RunGrid } from "../../../features/grid/types.ts";
import { totalsOf } from "../../../features/grid/tabulate.ts";
import { toneOf, variantBlocks } from "../../../features/grid/view.ts";
import { cellText, reasonLine, worstCell } from "../../../features/grid/wording.ts";
import { excerpt } from "../../../model/text.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { shortNames } from "../../../render/short_names.ts";
import {
  choice,
  groupingFields,
  instantForm,
  list,
  type ListColumn,
  paged,
  scopeChoice,
  suiteStarts,
  titleBar,
} from "../controls.ts";
import { type Params, runsPath } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

/** With more variants their names stand on end. */
const FEW_VARIANTS = 6;
const MOST_COLUMNS = 60;

function cells({ by, tasks, variants }: RunGrid, scope: Params, request: PageRequest): Content {
  const rateOf = ({ passed, tries }: Pick<GridCell, "passed" | "tries">) => tries ? passed / tries : 2;
  const isWorstFirst = request.param("order") === "worst";
  const ordered = isWorstFirst ? tasks.toSorted((a, b) => rateOf(totalsOf(a)) - rateOf(totalsOf(b))) : tasks;
  const [rows, pager] = paged(ordered, request);
  const [columns, columnPager] = paged([...variants.entries()], request, {
    name: "columns",
    size: MOST_COLUMNS,
  });
  const [isWide, hasTotal] = [variants.length > FEW_VARIANTS, variants.length > 1];
  const names = shortNames(variants.map(({ name }) => request.clean(name)), 36);
  const tile = (
    cell: Pick<GridCell, "passed" | "tries"> & Partial<GridCell>,
    fields: Record<string, string>,
  ) => {
    const title = request.clean(
      [...Object.values(fields), reasonLine(cell.reason)].filter(Boolean).join(" · "),
    );
    const href = runsPath(request.runs, { fields }, scope);
    return cell.tries || cell.unjudged ? h(`a.tile.hc-${toneOf(cell)}`, { href, title }, cellText(cell)) : "";
  };
  const hasReasons = !isWide && rows.some((task) => worstCell(task)?.reason);
  const head: ListColumn[] = [
    ["task", "name"],
    ...hasTotal ? [["all", "cell"] as ListColumn] : [],
    ...columns.map((
      [, { name }],
    ): ListColumn => [h(isWide ? "span.on-end" : "span", names.get(request.clean(name))), "cell"]),
    hasReasons ? ["the commonest reason", "hc-cut.hc-drop"] : ["", "rest"],
  ];
  const body = rows.map((task): Content[] => [
    h(
      "a",
      { href: runsPath(request.runs, { fields: { task: task.id } }, scope) },
      excerpt(request.clean(task.id), 48),
    ),
    ...hasTotal ? [tile(totalsOf(task), { task: task.id })] : [],
    ...columns.map(([at, { name }]) => tile(task.cells[at], { task: task.id, [by]: name })),
    hasReasons ? request.clean(reasonLine(worstCell(task)?.reason)) : "",
  ]);
  return [columnPager, list(head, body), pager];
}

/** Where suites were run, it opens on the latest. */
export async function gridPage(request: PageRequest): Promise<Page> {
  const within = request.param("in") ? request.within : suiteStarts(request.runs)[0]?.[0] ?? "";
  const [by, scope] = [request.param("by"), { ...request.rated, in: within }];
  const form = instantForm(
    "/grid",
    scopeChoice(request, within),
    choice("by", by, [["", "usual columns"], ...groupingFields(request).map((name) => [name, `by ${name}`])]),
    choice("order", request.param("order"), [["", "tasks in order"], ["worst", "worst first"]]),
  );
  const grid = await request.part(async () => {
    const grid = await request.ask("grid", within, by || undefined);
    const about = request.view([...variantBlocks(grid), ...skippedBlocks(grid.skipped)], {}, scope);
    const parts = [h("section", about), h("section", cells(grid, scope, request))];
    return grid.variants.length > FEW_VARIANTS ? parts.reverse() : parts;
  });
  return {
    title: "Grid",
    section: "Grid",
    wide: true,
    isList: true,
    content: [titleBar("Tasks by variants", form), grid],
  };
}
