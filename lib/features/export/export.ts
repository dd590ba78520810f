import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { cleanedHit, cleanedRun } from "../../catalog/tables/cleaned.ts";
import { statOf } from "../../load/folder.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { detectAll } from "../../motif/detector.ts";
import { openMotifs } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { skippedBy } from "../common/findings.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions, flag } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";
import { Output } from "./output.ts";
import { type ExportFormat, type ExportTable, FORMATS, planOf, TABLES } from "./plan.ts";
import { cleaningOf, type HitRowOptions, hitRowOptions } from "./rows.ts";
import { openSink } from "./sinks.ts";
import type { Export } from "./view.ts";

const RUNS_BETWEEN_TURNS = 8;

/** Options of {@link exportRuns}. */
export interface ExportOptions extends HitRowOptions {
  /** A folder, by default `hindcast-export`, or one `.parquet`, `.csv`, `.jsonl` or `.pb` file. */
  out?: string;
  /** Defaults to what the name of `out` says, else to `parquet`. */
  format?: ExportFormat;
  /** Writes only this table. A folder gets all four by default, and a single file the steps. */
  table?: ExportTable;
}

export const exportOptions = hitRowOptions.extend({
  format: flag("-f, --format <format>", "default: what --out says, else parquet", z.enum(FORMATS)),
  out: flag(
    "-o, --out <path>",
    "a folder (default: hindcast-export), or one .parquet, .csv, .jsonl or .pb file",
  ),
  table: flag("<name>", "write only this table", z.enum(TABLES)),
});

/**
 * Writes runs, steps, tool calls and hits as Parquet or CSV, or the runs as OTLP or OpenAI messages.
 * It holds one run at a time, and removes secrets.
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
  const located = (path: string) => resolve(options.cwd ?? ".", path);
  const { format, files: planned } = planOf(options.out, options.format, options.table);
  const cleaning = await cleaningOf(options);
  const needsHits = planned.some(({ table }) => table === "hits");
  await using motifs = await openMotifs(needsHits ? options.motifs : [], options);
  using outputs = new DisposableStack();
  const files = await Array.fromAsync(planned, async ({ path, table }) => {
    const output = outputs.use(new Output(located(path)));
    return { path, rows: 0, output, sink: await openSink(output, format, table, cleaning.text) };
  });
  const replaced = new Set(
    files.flatMap(({ output }) => statOf(output.path) ? Deno.realPathSync(output.path) : []),
  );

  const skipped: Skipped[] = [];
  const errors: MotifError[] = [];
  let count = 0;
  for await (const run of streamRuns(runs, { onProgress: notebookProgress(), ...options }, skipped)) {
    if (replaced.size > 0 && run.source) refuseToReplace(located(run.source), replaced);
    const found = await detectAll(run, motifs.detectors);
    const [cleaned, hits] = [cleanedRun(run, cleaning), found.hits.map((hit) => cleanedHit(hit, cleaning))];
    for (const file of files) file.rows += file.sink.add(cleaned, hits);
    errors.push(...found.errors);
    count++;
    // Reading never waits, so without this a signal would not be heard before the end.
    if (count % RUNS_BETWEEN_TURNS === 0) await setImmediate();
  }
  // A filter that matches nothing is an answer; empty files for a wrong source would only hide the mistake.
  if (count === 0 && !options.failed && !options.since) {
    const why = skipped[0] ? `${skipped[0].source}: ${skipped[0].reason}` : "Name a log or a folder of logs.";
    throw new HindcastError(`There is no run to export. ${why}`);
  }
  for (const { sink } of files) sink.finish();
  for (const { output } of files) output.commit();

  const unrun = motifs.summarize([], skipped);
  const result: Export = {
    kind: "export",
    format,
    runs: count,
    files: files.map(({ path, rows, output }) => ({ path, rows, bytes: output.bytes })),
    skipped: skippedBy({ skipped: unrun.skipped, errors: [...unrun.errors, ...errors] }),
  };
  return displayable(result, options, () => import("./view.ts"));
}

function refuseToReplace(source: string, replaced: ReadonlySet<string>): void {
  if (statOf(source) && replaced.has(Deno.realPathSync(source))) {
    throw new HindcastError(`The export would replace ${source}, which it is reading. Choose another --out.`);
  }
}
