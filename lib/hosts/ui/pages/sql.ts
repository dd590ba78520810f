import { sqlTables } from "../../../catalog/tables/layout.ts";
import { blocksOf } from "../../../features/common/display.ts";
import { query } from "../../../features/query/query.ts";
import { HindcastError } from "../../../model/error.ts";
import type { Block } from "../../../render/blocks.ts";
import { h } from "../../../render/html/markup.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

const EXAMPLE =
  "select tool, count(*) as calls, avg(failed) as failure_rate from calls group by 1 order by 2 desc";

async function answerTo(sql: string, request: PageRequest): Promise<Block[]> {
  const { set, call } = request.runs;
  try {
    return await blocksOf(await query(set, sql, call));
  } catch (error) {
    if (!(error instanceof HindcastError)) throw error;
    return [{ type: "callout", tone: "bad", text: error.message }];
  }
}

export async function sqlPage(request: PageRequest): Promise<Page> {
  const sql = request.param("sql");
  const field = h(
    "textarea",
    { name: "sql", rows: 4, spellcheck: "false", "aria-label": "Query" },
    request.redact(sql || EXAMPLE),
  );
  const items = Object.entries(sqlTables).map((
    [name, columns],
  ): [string, string] => [name, Object.keys(columns).join(", ")]);
  const tables: Block = { type: "fold", summary: "Tables", open: !sql, blocks: [{ type: "facts", items }] };
  const blocks = [...sql ? await answerTo(sql, request) : [], tables];
  const content = [h("h1", "SQL"), h("form.bar", field, h("button", "Run")), request.view(blocks)];
  return { title: "SQL", section: "SQL", wide: true, content };
}
