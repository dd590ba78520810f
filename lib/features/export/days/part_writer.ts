// Writes parts, on this machine or on an executor.

import { join } from "node:path";
import type { Cleaning } from "../../../catalog/tables/cleaned.ts";
import { columnsOf, type Row } from "../../../catalog/tables/columns.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { Detector } from "../../../motif/detector.ts";
import type { MotifError } from "../../../motif/scan_run.ts";
import { TemporaryFolder } from "../../../store/temporary_folder.ts";
import type { Destination } from "../destination.ts";
import { Output } from "../output.ts";
import { parquetWriter } from "../parquet.ts";
import type { ExportTable } from "../plan.ts";
import { addRun, openSink } from "../sinks.ts";
import type { ExportedFile } from "../view.ts";
import { fileOf, type Part } from "./day.ts";

export interface WrittenPart extends Part {
  /** Its runs. */
  keys: string[];
  /** Their paths are within the destination. */
  files: ExportedFile[];
}

/** What came of one task. */
export interface Written {
  parts: WrittenPart[];
  /** The first of each motif. */
  errors: MotifError[];
  /** The runs on which a motif failed, and whose hits may be too few. */
  doubtful: string[];
}

export class PartWriter {
  constructor(
    readonly destination: Destination,
    readonly tables: readonly ExportTable[],
    readonly cleaning: Cleaning,
    readonly detectors: readonly Detector[],
  ) {}

  /** To write the same runs again gives the same files, so a task that is tried twice adds nothing twice. */
  async write(runs: AsyncIterable<[Part, Trajectory]>): Promise<Written> {
    using staging = new DisposableStack();
    const { path } = staging.use(new TemporaryFolder());
    const open = (part: Part) =>
      Array.fromAsync(this.tables, async (table) => {
        const output = staging.use(new Output(join(path, fileOf(table, part))));
        return {
          name: fileOf(table, part),
          rows: 0,
          output,
          sink: await openSink(output, "parquet", table, this.cleaning.text),
        };
      });
    const days = new Map<string, { part: Part; keys: string[]; files: Awaited<ReturnType<typeof open>> }>();
    const errors = new Map<string, MotifError>();
    const doubtful: string[] = [];
    for await (const [part, run] of runs) {
      if (!days.has(part.day)) days.set(part.day, { part, keys: [], files: await open(part) });
      const { keys, files } = days.get(part.day)!;
      const failures = await addRun(files, run, this.detectors, this.cleaning);
      keys.push(run.key);
      for (const error of failures) errors.getOrInsert(error.motif, error);
      if (failures.length) doubtful.push(run.key);
    }
    const parts = await Array.fromAsync(days.values(), async ({ part, keys, files }) => {
      for (const { name, output, sink } of files) {
        sink.finish();
        await this.#deliver(name, output);
      }
      return {
        ...part,
        keys,
        files: files.map(({ name, rows, output }) => ({ path: name, rows, bytes: output.bytes })),
      };
    });
    return { parts, errors: [...errors.values()], doubtful };
  }

  /** Copies a part without the rows of some runs. */
  readonly copyWithout = async (from: Part, to: Part, keys: Set<string>): Promise<void> => {
    const { parquetMetadata, parquetReadObjects } = await import("hyparquet");
    using folder = new TemporaryFolder();
    for (const table of this.tables) {
      const file = new Uint8Array(await this.destination.read(fileOf(table, from)) ?? []).buffer;
      const metadata = parquetMetadata(file);
      using output = new Output(join(folder.path, table));
      const writer = parquetWriter(output, columnsOf[table]);
      let rowEnd = 0;
      for (const group of metadata.row_groups) {
        const rowStart = rowEnd;
        rowEnd += Number(group.num_rows);
        const rows = await parquetReadObjects({ file, metadata, rowStart, rowEnd });
        writer.write(rows.filter(({ key }) => !keys.has(key)) as Row[]);
      }
      writer.finish();
      await this.#deliver(fileOf(table, to), output);
    }
  };

  async #deliver(name: string, output: Output): Promise<void> {
    output.commit();
    await this.destination.copyIn(name, output.path);
  }
}
