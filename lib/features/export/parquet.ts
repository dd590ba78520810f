import { ByteWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import type { Output } from "./output.ts";
import type { Cell, Columns, ColumnType, Row, TableWriter } from "../../catalog/tables/columns.ts";

/** A row group is held in memory until it has this many rows, or this many characters of text. */
const GROUP_ROWS = 50_000;
const GROUP_CHARACTERS = 16_000_000;

const TYPES = {
  name: "STRING",
  text: "STRING",
  integer: "INT64",
  number: "DOUBLE",
  boolean: "BOOLEAN",
  time: "TIMESTAMP",
} as const;

export function parquetWriter(output: Output, columns: Columns): TableWriter {
  const columnData = (rows: Row[]) =>
    Object.entries(columns).map(([name, type]) => ({
      name,
      type: TYPES[type],
      data: rows.map((row) => valueOf(row[name], type)),
      // The smallest and largest text help no query, and would be stored once more.
      statistics: type !== "text",
    }));
  const bytes = new ByteWriter();
  const schema = schemaFromColumnData({ columnData: columnData([]) });
  const parquet = new ParquetWriter({ writer: bytes, schema });
  const texts = Object.keys(columns).filter((name) => columns[name] === "text");
  let group: Row[] = [];
  let characters = 0;

  const drain = () => {
    output.write(bytes.getBytes());
    bytes.index = 0;
  };
  const writeGroup = () => {
    if (group.length > 0) parquet.write({ columnData: columnData(group), rowGroupSize: group.length });
    [group, characters] = [[], 0];
    drain();
  };
  return {
    write(rows) {
      for (const row of rows) {
        for (const name of texts) characters += String(row[name]).length;
        if (group.push(row) >= GROUP_ROWS || characters >= GROUP_CHARACTERS) writeGroup();
      }
    },
    finish() {
      writeGroup();
      parquet.finish();
      drain();
    },
  };
}

function valueOf(cell: Cell, type: ColumnType): Cell | bigint | Date {
  if (cell === null) return null;
  if (type === "integer") return BigInt(Math.round(Number(cell)));
  return type === "time" ? new Date(cell as string) : cell;
}
