import { stringify } from "csv-stringify/sync";
import type { Output } from "./output.ts";
import type { Columns, TableWriter } from "../../catalog/tables/columns.ts";

/** What a spreadsheet would run, also after blanks, which some of them trim first. */
const FORMULA = /^(?:[\t\r]|[\s\0]*[=+\-@＝＋－＠])/;

export function csvWriter(output: Output, columns: Columns): TableWriter {
  const keys = Object.keys(columns);
  output.write(stringify([keys]));
  return {
    write: (rows) =>
      output.write(stringify(rows.map((row) => keys.map((key) => row[key])), {
        // Quotes tell an empty text from a missing one, and keep a lone carriage return inside its cell.
        quoted_string: true,
        cast: { boolean: String, string: (text) => FORMULA.test(text) ? `'${text}` : text },
      })),
    finish() {},
  };
}
