import { resolve } from "node:path";
import * as z from "zod";
import type { Cleaning } from "../../catalog/tables/cleaned.ts";
import type { Detector } from "../../motif/detector.ts";
import { openMotifs } from "../../motif/open_motifs.ts";
import { isS3 } from "../../s3/address.ts";
import { checkPortable, type ClusterOptions, spark } from "../common/cluster_options.ts";
import { displayable } from "../common/display.ts";
import { skippedBy } from "../common/findings.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions, flag, toggle } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { pathWithin } from "./destination.ts";
import {
  type ExportFormat,
  type ExportTable,
  FORMATS,
  goesByDay,
  type Plan,
  planOf,
  TABLES,
} from "./plan.ts";
import { cleaningOf, type HitRowOptions, hitRowOptions } from "./rows.ts";
import type { Export } from "./view.ts";
import { type Exported, refuseNoRuns, writeFiles } from "./write_files.ts";

/** Options of {@link exportRuns}. */
export interface ExportOptions extends HitRowOptions, ClusterOptions {
  /** A folder, by default `hindcast-export`, or one `.parquet`, `.csv`, `.jsonl` or `.pb` file. It may be in `s3://`. */
  out?: string;
  /** Defaults to what the name of `out` says, else to `parquet`. */
  format?: ExportFormat;
  /** Writes only this table. A folder gets all four by default, and a single file the one that it is named after, else the steps. */
  table?: ExportTable;
  /** Adds the runs to Parquet tables that are partitioned by day. It is the default in `s3://` and on a cluster. */
  byDay?: boolean;
}

export const exportOptions = hitRowOptions.extend({
  format: flag("-f, --format <format>", "default: what --out says, else parquet", z.enum(FORMATS)),
  out: flag(
    "-o, --out <path>",
    "a folder (default: hindcast-export), or one .parquet, .csv, .jsonl or .pb file",
  ),
  table: flag(
    "<name>",
    "write only this table (default for one file: the one it is named after, else steps)",
    z.enum(TABLES),
  ),
  byDay: toggle("add to Parquet tables that are partitioned by day (default in s3:// and with --spark)"),
  spark,
});

/**
 * Writes runs, steps, tool calls and hits as Parquet or CSV, or the runs as OTLP or OpenAI messages.
 * It holds one run at a time, removes secrets, and never replaces a file that it reads.
 *
 * In OTLP, a thread is an `invoke_agent` span, a reply `chat`, a call `execute_tool`, and a reward a
 * `gen_ai.evaluation.result` event. A run with no times starts at the time of the export, and in tables by day its day
 * is null. As messages, a sub-agent's line has the id `<run>/thread-<n>`, and a result that answers no call becomes a
 * user message.
 *
 * @example
 * ```ts
 * import { exportRuns } from "@hindcast/toolkit";
 *
 * const { files } = await exportRuns([{ role: "user", content: "Hello" }], { format: "csv", out: "tables" });
 * console.log(files.map((file) => file.path));
 * ```
 */
export async function exportRuns(runs: Runs, options: ExportOptions = {}): Promise<Export> {
  options = checkOptions(options, exportOptions);
  const { out = "hindcast-export" } = options;
  const plan = planOf(out, options.format, options.table);
  const write = goesByDay(plan, out, options.byDay, options.spark) ? writeByDay : writeFiles;
  const cleaning = await cleaningOf(options);
  const needsHits = plan.files.some(({ table }) => table === "hits");
  await using motifs = await openMotifs(needsHits ? options.motifs : [], options);
  const { errors, skipped, ...written } = await write(runs, plan, cleaning, motifs.detectors, {
    ...options,
    out,
  });
  const unrun = motifs.summarize([], skipped);
  const result: Export = {
    kind: "export",
    format: plan.format,
    ...written,
    skipped: skippedBy({ skipped: unrun.skipped, errors: [...unrun.errors, ...errors] }),
  };
  return displayable(result, options, () => import("./view.ts"));
}

async function writeByDay(
  runs: Runs,
  plan: Plan,
  cleaning: Cleaning,
  detectors: readonly Detector[],
  options: ExportOptions & { out: string },
): Promise<Exported> {
  checkPortable(detectors, options);
  const { addRuns } = await import("./days/add_runs.ts");
  const { out, cwd = ".", timeLimit, onLog } = options;
  using set = await openRuns(runs, options);
  if (set.members.length === 0) refuseNoRuns(options, set.skipped);
  const tables = plan.files.map(({ table }) => table!);
  const added = await addRuns(set, {
    out: isS3(out) ? out : resolve(cwd, out),
    tables,
    cleaning,
    detectors,
    timeLimit,
    onLog,
  });
  const files = added.files.map((file) => ({ ...file, path: pathWithin(out, file.path) }));
  return { ...added, files, skipped: set.skipped };
}
