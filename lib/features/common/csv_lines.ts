import { type Options, parse } from "csv-parse/sync";

export interface CsvLine {
  cells: string[];
  line: number;
}

/** For a sheet of short values, in which spaces and line endings mean nothing. */
export const TRIMMED: Options = { trim: true, record_delimiter: ["\r\n", "\n", "\r"] };

/** The rows that are not blank, each with its line number. They may differ in width. */
export function csvLines(text: string, options: Options): CsvLine[] {
  const rows: CsvLine[] = [];
  parse(text, {
    ...options,
    relax_column_count: true,
    on_record: (cells: string[], { lines }) =>
      void (cells.some((cell) => cell.trim()) && rows.push({ cells, line: lines })),
  });
  return rows;
}
