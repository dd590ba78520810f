import { extname, join } from "node:path";
import { HindcastError } from "../../model/error.ts";

/** What {@link exportRuns} can write. */
export type ExportFormat = "parquet" | "csv" | "otlp" | "otlp-proto" | "messages";

/** A table of a Parquet or CSV export. */
export type ExportTable = "runs" | "steps" | "calls" | "hits";

export const FORMATS: readonly ExportFormat[] = ["parquet", "csv", "otlp", "otlp-proto", "messages"];
export const TABLES: readonly ExportTable[] = ["runs", "steps", "calls", "hits"];

/** The files that an export will write. */
interface Plan {
  format: ExportFormat;
  files: { path: string; table?: ExportTable }[];
}

/** An `out` with a known extension is one file; any other is a folder. */
export function planOf(out = "hindcast-export", given?: ExportFormat, table?: ExportTable): Plan {
  const ending = extname(out).toLowerCase().slice(1);
  const isJson = /^(jsonl?|ndjson)$/.test(ending);
  const named = /^(bin)?pb$/.test(ending)
    ? "otlp-proto"
    : FORMATS.find((name) => isJson ? out.includes(`${name}.`) : name === ending);
  // The name of a file says which of OTLP's two encodings is meant.
  if (given === "otlp" && named === "otlp-proto") given = named;
  const format = given ?? named ?? (isJson ? undefined : "parquet");
  if (!format) throw new HindcastError(`Say what ${out} is to hold: --format otlp or --format messages.`);
  if (out === "-") throw new HindcastError("An export goes to a file or a folder, not to standard output.");

  const isTabular = format === "parquet" || format === "csv";
  const isFile = isJson || named !== undefined;
  if (isFile && (isJson ? isTabular || format === "otlp-proto" : named !== format)) {
    throw new HindcastError(
      `${out} would hold ${format}, which its name does not say. Name a folder, or another file.`,
    );
  }
  if (!isTabular) {
    if (table) throw new HindcastError(`Only Parquet and CSV have tables, and the format is ${format}.`);
    const name = format === "otlp-proto" ? "otlp.pb" : `${format}.jsonl`;
    return { format, files: [{ path: isFile ? out : join(out, name) }] };
  }
  const namedTable = TABLES.find((name) => out.endsWith(`${name}.${ending}`));
  if (isFile) return { format, files: [{ path: out, table: table ?? namedTable ?? "steps" }] };
  const tables = table ? [table] : TABLES;
  return { format, files: tables.map((table) => ({ path: join(out, `${table}.${format}`), table })) };
}
