import * as Plot from "@observablehq/plot";
import { count } from "../../../model/text.ts";
import type { GridBlock } from "../../blocks.ts";
import { pooledGrid } from "../../scales.ts";
import { TONE_COLOURS } from "../style.ts";
import { type Canvas, type Chart, firstOf, isNarrow, MOST_ROWS, roomFor, rowAxis } from "./frame.ts";

const [NARROWEST_CELL, WIDEST_CELL] = [6, 22];

export function grid(block: GridBlock, canvas: Canvas): Chart {
  const rows = block.rows.slice(0, MOST_ROWS);
  const marginLeft = roomFor(rows, canvas.width * (isNarrow(canvas) ? 0.45 : 0.3));
  const room = canvas.width - marginLeft - 12;
  const { size, length, sums, most } = pooledGrid(block, room / NARROWEST_CELL);
  const cells = sums.slice(0, MOST_ROWS).flatMap((row, y) => row.map((value, x) => ({ x, y, value })));
  // A few columns are drawn even where empty, so that they can be counted.
  const isSparse = room / length < WIDEST_CELL / 2;
  const backing = { fill: "currentColor", fillOpacity: 0.06, rx: 2 };
  const title = ({ x, value }: typeof cells[0]) =>
    `${canvas.label(block.columns[x * size], 60)}${size > 1 ? " and after" : ""}: ${value}`;
  const notes = [
    `${count(size, block.columnNoun)} to a column, stronger where there are more`,
    firstOf(MOST_ROWS, block.rows.length, "row"),
  ];
  return {
    note: notes.filter(Boolean).join("; "),
    plot: {
      marginLeft,
      marginRight: 12 + Math.max(0, room - WIDEST_CELL * length),
      marginTop: 6,
      marginBottom: 2,
      height: 8 + WIDEST_CELL * rows.length,
      x: { type: "band", domain: [...Array(length).keys()], padding: 0.14, axis: null, round: false },
      y: { type: "band", domain: [...rows.keys()], padding: 0.14 },
      opacity: { type: "sqrt", domain: [0, most], range: [0.4, 1] },
      marks: [
        rowAxis(rows, marginLeft, canvas),
        isSparse ? Plot.cellY([...rows.keys()], backing) : Plot.cell(cells, { x: "x", y: "y", ...backing }),
        Plot.cell(cells.filter(({ value }) => value > 0), {
          x: "x",
          y: "y",
          fill: TONE_COLOURS.bad,
          fillOpacity: "value",
          rx: 2,
          title,
        }),
      ],
    },
  };
}
