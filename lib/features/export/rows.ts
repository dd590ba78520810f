import { cleanedHit, type Cleaning, setColumnsOf } from "../../catalog/tables/cleaned.ts";
import { blankText, columnsOf, type Rows } from "../../catalog/tables/columns.ts";
import { hitRowOf } from "../../catalog/tables/flatten.ts";
import type { FlatCall, FlatHit, FlatRun, FlatStep } from "../../catalog/tables/row_types.ts";
import { projectRedactor } from "../../load/project.ts";
import { asObject } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import type { MotifOptions, MotifSource } from "../../motif/open_motifs.ts";
import type { ScanResult } from "../../motif/summary.ts";
import { skippedBy } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { checkOptions, optionsFor, toggle } from "../common/options.ts";
import { mapRuns } from "../common/runs.ts";
import { scanMotif, scanOptions } from "../scan/scan.ts";
import { rowsJob } from "./rows_job.ts";

/** Options of the functions that give rows. */
export interface RowOptions extends LoadOptions {
  /** `false` leaves out prompts, replies, arguments, results, error messages and evidence. */
  text?: boolean;
}

/** Options of {@link hitRows}. */
export interface HitRowOptions extends RowOptions, MotifOptions {
  /** What to look for. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
}

const text = toggle("leave out all prompts, outputs, arguments and error messages", "--no-text");

export const hitRowOptions = scanOptions.extend({ motifs, text });

/** Flat rows with their secrets removed, ready for Plot or a data frame. */
export interface Table<Row> extends Array<Row> {
  /** The inputs that did not load, and why. */
  readonly skipped: Skipped[];
}

export async function cleaningOf(options: RowOptions): Promise<Cleaning> {
  return { redact: await projectRedactor(options), text: options.text ?? true };
}

function tableOf<Row>(rows: Row[], skipped: Skipped[]): Table<Row> {
  return Object.defineProperty(rows, "skipped", { value: skipped }) as Table<Row>;
}

async function collect<Name extends Exclude<keyof Rows, "hits">>(
  table: Name,
  runs: Runs,
  options: RowOptions,
): Promise<Table<Rows[Name]>> {
  options = checkOptions(options, loadOptions.extend({ text }));
  const cleaning = await cleaningOf(options);
  const rows: Rows[Name][] = [];
  const skipped: Skipped[] = [];
  for await (const pairs of mapRuns(runs, rowsJob({ table, text: cleaning.text }), options, skipped)) {
    for (const [member, own] of pairs) {
      const { trajectory, key, ...others } = setColumnsOf(member, cleaning);
      for (const row of own) {
        rows.push(Object.assign(row, { trajectory, key }, table === "runs" && others) as Rows[Name]);
      }
    }
  }
  return tableOf(rows, skipped);
}

/**
 * One row for each run, with its task, outcome and totals.
 *
 * @example
 * ```ts
 * import { runRows } from "@hindcast/toolkit";
 *
 * console.table(await runRows([{ role: "user", content: "Hello" }]), ["trajectory", "steps"]);
 * ```
 */
export function runRows(runs: Runs, options: RowOptions = {}): Promise<Table<FlatRun>> {
  return collect("runs", runs, options);
}

/**
 * One row for each step.
 *
 * @example
 * ```ts
 * import { stepRows } from "@hindcast/toolkit";
 *
 * console.table(await stepRows([{ role: "user", content: "Hello" }]), ["step", "role", "text"]);
 * ```
 */
export function stepRows(runs: Runs, options: RowOptions = {}): Promise<Table<FlatStep>> {
  return collect("steps", runs, options);
}

/**
 * One row for each tool call, with its result.
 *
 * @example
 * ```ts
 * import { callRows } from "@hindcast/toolkit";
 *
 * const calls = await callRows([
 *   { role: "assistant", tool_calls: [{ id: "1", function: { name: "ls", arguments: "{}" } }] },
 *   { role: "tool", tool_call_id: "1", content: "notes.txt" },
 * ]);
 * console.table(calls, ["tool", "output", "failed"]);
 * ```
 */
export function callRows(runs: Runs, options: RowOptions = {}): Promise<Table<FlatCall>> {
  return collect("calls", runs, options);
}

/**
 * One row for each hit of a scan. Given runs, it scans them first.
 *
 * @example
 * ```ts
 * import { hitRows } from "@hindcast/toolkit";
 *
 * const hits = await hitRows([{ role: "assistant", content: "Sorry!" }], {
 *   motifs: { name: "apology", description: "Apologises", detect: (step) => step.text.includes("Sorry") },
 * });
 * console.table(hits);
 * ```
 */
export async function hitRows(
  source: Runs | ScanResult,
  options: HitRowOptions = {},
): Promise<Table<FlatHit>> {
  options = checkOptions(options, hitRowOptions);
  const cleaning = await cleaningOf(options);
  const scan = asObject(source).kind === "scan" ? source as ScanResult : await scanMotif(
    source as Runs,
    options.motifs,
    Object.assign(optionsFor(scanOptions, options), { withReplays: true }),
  );
  const rows = scan.hits.map((hit) => hitRowOf(cleanedHit(hit, cleaning)));
  return tableOf(cleaning.text ? rows : blankText(rows, columnsOf.hits), skippedBy(scan));
}
