import { setImmediate } from "node:timers/promises";
import { cleanedHit, cleanedRun, type Cleaning } from "../../catalog/tables/cleaned.ts";
import { detectAll, type Detector } from "../../motif/detector.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { Hit } from "../../model/motif.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Output } from "./output.ts";
import type { ExportFormat, ExportTable } from "./plan.ts";
import { hitRowOf, rowMakers } from "../../catalog/tables/flatten.ts";
import { blankText, columnsOf, type Row } from "../../catalog/tables/columns.ts";

/** One file of an export. */
interface Sink {
  /** Takes a cleaned run and its hits, and says how many rows or lines they made. */
  add(run: Trajectory, hits: Hit[]): number;
  finish(): void;
}

export async function openSink(
  output: Output,
  format: ExportFormat,
  table: ExportTable | undefined,
  withText: boolean,
): Promise<Sink> {
  if (table) {
    const open = format === "csv"
      ? (await import("./csv.ts")).csvWriter
      : (await import("./parquet.ts")).parquetWriter;
    const writer = open(output, columnsOf[table]);
    return {
      add(run, hits) {
        const rows: object[] = table === "hits" ? hits.map(hitRowOf) : rowMakers[table](run);
        writer.write((withText ? rows : blankText(rows, columnsOf[table])) as Row[]);
        return rows.length;
      },
      finish: writer.finish,
    };
  }
  const { conversationsOf } = await import("./messages.ts");
  const { traceOf } = await import("./otlp.ts");
  const now = Date.now();
  if (format === "otlp-proto") {
    const { encodeOtlp } = await import("../../wire/otlp/protobuf.ts");
    // Messages that follow one another are one message, so the whole file is the body of one request.
    return {
      add: (run) => (output.write(encodeOtlp("Traces", traceOf(run, withText, now))), 1),
      finish() {},
    };
  }
  return {
    add(run) {
      const lines = format === "otlp" ? [traceOf(run, withText, now)] : conversationsOf(run);
      for (const line of lines) output.write(`${JSON.stringify(line)}\n`);
      return lines.length;
    },
    finish() {},
  };
}

/** A file that is being written. */
export interface OpenFile {
  rows: number;
  output: Output;
  sink: Sink;
}

/** Adds a run and its hits to some files, without its secrets. Gives the motifs that failed on it. */
export async function addRun(
  files: OpenFile[],
  run: Trajectory,
  detectors: readonly Detector[],
  cleaning: Cleaning,
): Promise<MotifError[]> {
  const found = await detectAll(run, detectors);
  const [cleaned, hits] = [cleanedRun(run, cleaning), found.hits.map((hit) => cleanedHit(hit, cleaning))];
  for (const file of files) file.rows += file.sink.add(cleaned, hits);
  // Reading never waits, so without this a signal would not be heard before the end.
  await setImmediate();
  return found.errors;
}
