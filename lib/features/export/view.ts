import type { Skipped } from "../../model/result.ts";
import { count, groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { sum } from "../../stats/mean.ts";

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
  /** In tables by day, how many further runs were there already. */
  unchanged?: number;
  /** The files. */
  files: ExportedFile[];
  /** The inputs that did not load, and the motifs that could not run. */
  skipped: Skipped[];
}

/** The parts of tables by day, as one row for each table. */
function byTable(files: ExportedFile[]): ExportedFile[] {
  const tables = Map.groupBy(files, ({ path }) => path.replace(/day=[^\\/]+[\\/][^\\/]+$/, ""));
  const total = (parts: ExportedFile[], field: "rows" | "bytes") => sum(parts.map((part) => part[field]));
  return [...tables].map(([path, parts]) => ({
    path,
    rows: total(parts, "rows"),
    bytes: total(parts, "bytes"),
  }));
}

function exportView({ format, runs, unchanged, files, skipped }: Export): Block[] {
  const unit = format.startsWith("otlp") ? "trace" : format === "messages" ? "conversation" : "row";
  const items = byTable(files).map(({ path, rows, bytes }) => [
    toned("strong", path),
    toned("muted", ` (${count(rows, unit)}, ${groupDigits(Math.ceil(bytes / 1000))} kB)`),
  ]);
  const besides = unchanged ? `, beside ${groupDigits(unchanged)} that the tables had already` : "";
  const heading = block.text(`Exported ${count(runs, "run")}${besides}${items.length ? ":" : "."}`);
  return [heading, ...items.length ? [block.list(items)] : [], ...skippedBlocks(skipped)];
}

export const views = { export: exportView };
