import type { Skipped } from "../../model/result.ts";
import { count, groupDigits } from "../../model/text.ts";
import { type Block, toned } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";

/** One file of an export. */
export interface ExportedFile {
  /** Where it is. */
  path: string;
  /** Its rows, or for JSON its lines. */
  rows: number;
  /** Its size. */
  bytes: number;
}

/** What an export wrote. */
export interface Export {
  /** Always `export`. */
  kind: "export";
  /** The format of the files. */
  format: string;
  /** How many runs they hold. */
  runs: number;
  /** The files. */
  files: ExportedFile[];
  /** The inputs that did not load, and the motifs that could not run. */
  skipped: Skipped[];
}

function exportView({ format, runs, files, skipped }: Export): Block[] {
  const unit = format.startsWith("otlp") ? "trace" : format === "messages" ? "conversation" : "row";
  const items = files.map(({ path, rows, bytes }) => [
    toned("strong", path),
    toned("muted", ` (${count(rows, unit)}, ${groupDigits(Math.ceil(bytes / 1000))} kB)`),
  ]);
  return [block.text(`Exported ${count(runs, "run")}:`), block.list(items), ...skippedBlocks(skipped)];
}

export const views = { export: exportView };
