import * as z from "zod";
import type { RunSet } from "../../catalog/run_set.ts";
import type { Database } from "../../catalog/sqlite_types.ts";
import { cleanedHit, setColumnsOf } from "../../catalog/tables/cleaned.ts";
import { withParts } from "../../catalog/tables/fill.ts";
import { hitRowOf } from "../../catalog/tables/flatten.ts";
import type { MotifOptions, MotifSource } from "../../motif/open_motifs.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions, motifs } from "../common/motif_options.ts";
import { checkOptions, flag } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { askChild, type ChildQuery } from "./child.ts";
import { checkStatement, type Needs } from "./statement.ts";
import type { QueryResult } from "./types.ts";
import { GIVEN_TABLES, partsFor, viewsFor } from "./views.ts";

const DEFAULT_SECONDS = 30;

/** Options of {@link query}. */
export interface QueryOptions extends LoadOptions, MotifOptions {
  /** The motifs behind the table `hits`. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** The seconds that the statement may take, once the runs are read. Defaults to 30. */
  timeout?: number;
}

export const queryOptions = loadOptions.extend({
  ...motifOptions.shape,
  motifs,
  timeout: flag(
    "<seconds>",
    "the longest that the statement may take (default: 30)",
    z.number().positive().max(86_400),
  ),
});

/** The rows that come from the set rather than from the catalog. */
async function givenRows(set: RunSet, needs: Needs, options: QueryOptions): Promise<ChildQuery["setup"]> {
  const { redact } = set.project;
  const labels = (needs.has("labels") ? set.members : []).flatMap(({ id, key, label }) =>
    label
      ? [[
        redact(id),
        key,
        label.outcome?.success ?? null,
        label.outcome?.reward ?? null,
        label.taskId === undefined ? null : redact(label.taskId),
      ]]
      : []
  );
  if (!needs.has("hits")) return [{ table: "labels", rows: labels }];
  const { scanSet, skippedBy } = await import("../common/findings.ts");
  const found = await scanSet(set, options.motifs, options);
  set.skipped.push(...skippedBy(found));
  const hits = found.hits.map((hit) => Object.values(hitRowOf(cleanedHit(hit, { redact, text: true }))));
  return [{ table: "labels", rows: labels }, { table: "hits", rows: hits }];
}

/**
 * Runs one read-only SQLite statement over some runs. The tables are `runs`, `steps`, `calls` and `hits`, as in an
 * export, and `threads`, `labels`, `metadata` and `search`. Secrets are removed.
 *
 * `search` covers a step's text, reasoning, error and calls. `regexp` takes JavaScript's syntax, where a
 * leading `(?i)` ignores case. `sqrt`, `exp`, `ln`, `log10`, `pow`, `floor` and `ceil` are there too. A NUL
 * character becomes U+FFFD.
 *
 * @example
 * ```ts
 * import { query } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Say hello." }, { role: "assistant", content: "Hello." }];
 * const { rows } = await query(run, "select role, count(*) as steps from steps group by 1");
 * console.log(rows);
 * ```
 */
export async function query(runs: Runs, sql: string, options: QueryOptions = {}): Promise<QueryResult> {
  options = checkOptions(options, queryOptions);
  const { statement, needs } = checkStatement(sql);
  const parts = partsFor(needs);
  using set = await openRuns(runs, options);
  const given = await givenRows(set, needs, options);
  const cleaning = { redact: set.project.redact, text: true };
  const table = await withParts(set, parts, ({ catalog: { path, database }, entryOf, keyOf, check }) => {
    const rows = set.members.map((member) => {
      const columns = needs.has("runs")
        ? setColumnsOf(member, cleaning)
        : [cleaning.redact(member.id), member.key];
      return [entryOf(member), keyOf(member), ...Object.values(columns)];
    });
    const setup = [GIVEN_TABLES, { table: "members", rows }, ...given, viewsFor(needs)];
    const image = path ? undefined : (database as Database).serialize();
    const timeLimit = 1000 * (options.timeout ?? DEFAULT_SECONDS);
    return askChild({ path, check, setup, sql: statement, timeLimit }, image, options.signal);
  });
  const columns = table.columns.map((name, at) => {
    const earlier = table.columns.slice(0, at).filter((other) => other === name).length;
    return earlier ? `${name}:${earlier + 1}` : name;
  });
  const rows = table.rows.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]])));
  const result = { kind: "query", columns, rows, skipped: set.skipped } as QueryResult;
  Object.defineProperty(result, Symbol.iterator, { value: () => result.rows.values() });
  return displayable(result, options, () => import("./view.ts"));
}
