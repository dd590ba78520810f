import { extname } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { isS3 } from "../../s3/address.ts";
import { pathWithin } from "./destination.ts";

/** What {@link exportRuns} can write. */
export type ExportFormat = "parquet" | "csv" | "otlp" | "otlp-proto" | "messages";

/** A table of a Parquet or CSV export. */
export type ExportTable = "runs" | "steps" | "calls" | "hits";

export const FORMATS: readonly ExportFormat[] = ["parquet", "csv", "otlp", "otlp-proto", "messages"];
export const TABLES: readonly ExportTable[] = ["runs", "steps", "calls", "hits"];

/** The files that an export will write. */
export interface Plan {
  format: ExportFormat;
  /** Set if it is a folder of Parquet tables. */
  isTables?: boolean;
  files: { path: string; table?: ExportTable }[];
}

/** An `out` with a known extension is one file; any other is a folder. */
export function planOf(out: string, given?: ExportFormat, table?: ExportTable): Plan {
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
    return { format, files: [{ path: isFile ? out : pathWithin(out, name) }] };
  }
  const namedTable = TABLES.find((name) => out.endsWith(`${name}.${ending}`));
  if (isFile) return { format, files: [{ path: out, table: table ?? namedTable ?? "steps" }] };
  const tables = table ? [table] : TABLES;
  return {
    format,
    isTables: format === "parquet",
    files: tables.map((table) => ({ path: pathWithin(out, `${table}.${format}`), table })),
  };
}

/** Many machines cannot write one file, and a bucket is where tables grow, so both go by day unless told not to. */
export function goesByDay({ isTables }: Plan, out: string, byDay?: boolean, spark?: string): boolean {
  if (spark !== undefined && (byDay === false || !isTables)) {
    throw new HindcastError(
      "A cluster writes only Parquet tables by day. Name a folder, or leave out --spark.",
    );
  }
  if (byDay && !isTables) {
    throw new HindcastError("Only a folder of Parquet tables can be partitioned by day.");
  }
  return byDay ?? (isTables === true && (spark !== undefined || isS3(out)));
}
