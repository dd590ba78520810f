import { sqlTables } from "../../../catalog/tables/layout.ts";
import { rowTable } from "../../../features/query/view.ts";
import { count } from "../../../model/text.ts";
import * as block from "../../../render/build.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { link, paged } from "../controls.ts";
import { addressWith } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

const EXAMPLES = {
  "Tools by failure rate":
    "select tool, count(*) as calls, avg(failed) as failure_rate from calls group by 1 order by 2 desc",
  "The hardest tasks":
    "select task_id, count(*) as runs, avg(success) as pass_rate from runs group by 1 order by 3",
  "Failed calls": "select trajectory, step, tool from calls where failed limit 1000",
};

async function answerTo(sql: string, request: PageRequest): Promise<Content> {
  const { columns, rows, skipped } = await request.ask("sql", sql);
  const [shown, pager] = paged(rows, request);
  const naming = ["key", "trajectory"].find((name) => columns.includes(name));
  const runs = naming ? new Set(rows.map((row) => row[naming])).size : 0;
  return [
    h(
      "div.bar",
      h("span.dim", count(rows.length, "row")),
      runs > 0 && link(addressWith("/runs", { sql }), count(runs, "run")),
    ),
    request.view(block.all(rowTable(columns, shown), skippedBlocks(skipped))),
    pager,
  ];
}

export async function sqlPage(request: PageRequest): Promise<Page> {
  const sql = request.param("sql");
  const field = h(
    "textarea",
    { name: "sql", rows: 4, spellcheck: "false", "aria-label": "Query", "data-key": "f" },
    request.redact(sql || Object.values(EXAMPLES)[0]),
  );
  const examples = Object.entries(EXAMPLES).map(([name, sql]) => link(addressWith("/sql", { sql }), name));
  const tables = Object.entries(sqlTables).map(([name, columns]) => [name, Object.keys(columns).join(", ")]);
  const content = [
    h("h1", "SQL"),
    h("form.bar", { action: "/sql" }, field, h("button", "Run"), h("span.dim.end", "Try:"), examples),
    sql && await request.part(() => answerTo(sql, request)),
    request.view([block.fold("Tables", block.facts(Object.fromEntries(tables)), { open: !sql })]),
  ];
  const keys = { f: "edit the query", "Ctrl Enter": "run it" };
  return { title: "SQL", section: "SQL", wide: true, isList: true, keys, content };
}
