import type { Column, TableBlock } from "../blocks.ts";
import type { Text } from "../spans.ts";
import { beside, type Line, lineOf, type Screen, tinted, widest, wrapped } from "./line.ts";

const GAP = 2;
/** Text cut shorter than this says too little, so optional columns go first. */
const READABLE = 20;
const LEAST = 6;

/** The width of each column; 0 for one that is dropped. */
function fittedWidths(columns: Column[], natural: number[], names: Set<Column>, room: number): number[] {
  const widths = [...natural];
  const excess = () => widths.reduce((sum, width) => sum + (width && width + GAP), -GAP) - room;
  const shrink = (floor: number, may: (column: Column) => boolean) => {
    const candidates = [...columns.keys()].filter((at) => may(columns[at]));
    for (const at of candidates) widths[at] = Math.min(widths[at], Math.max(floor, room));
    while (excess() > 0 && candidates.length > 0) {
      const at = candidates.reduce((a, b) => widths[b] >= widths[a] ? b : a);
      if (widths[at] <= floor) return;
      widths[at]--;
    }
  };
  const isProse = ({ align, fit }: Column) => !align && fit !== "keep";
  const dropFromRight = (may: (column: Column) => boolean) => {
    for (let at = columns.length - 1; at > 0 && excess() > 0; at--) if (may(columns[at])) widths[at] = 0;
  };
  shrink(READABLE, (column) => isProse(column) && names.has(column));
  shrink(READABLE, isProse);
  dropFromRight(({ fit }) => fit === "drop");
  shrink(LEAST, isProse);
  dropFromRight(() => true);
  // Dropping a column can free more room than was needed.
  for (const at of [...columns.keys()].sort((a, b) => +names.has(columns[a]) - +names.has(columns[b]))) {
    widths[at] &&= Math.min(natural[at], widths[at] - Math.min(0, excess()));
  }
  return widths.map((width) => Math.min(width, room));
}

export function tableLines({ columns, rows }: TableBlock, screen: Screen): Line[] {
  const header = columns.map(({ title }) => tinted(lineOf(title, screen), "muted"));
  const body = rows.map((row) => columns.map((_, at) => lineOf(row[at] ?? "", screen)));
  const all = columns.some(({ title }) => title) ? [header, ...body] : body;
  const natural = columns.map((_, at) => widest(all.map((row) => row[at])));
  const names = new Set(columns.filter((_, at) => body[0]?.[at][0]?.name));
  const widths = fittedWidths(columns, natural, names, screen.width);
  const shown = [...columns.keys()].filter((at) => widths[at] > 0);
  const [shownWidths, aligns] = [shown.map((at) => widths[at]), shown.map((at) => columns[at].align)];
  return all.flatMap((row) => {
    const cells = shown.map((at) => columns[at].fit === "wrap" ? wrapped(row[at], widths[at]) : [row[at]]);
    return beside(cells, shownWidths, aligns);
  });
}

/** A table with no header. */
export function bareTable(layouts: Omit<Column, "title">[], rows: Text[][], screen: Screen): Line[] {
  const columns = layouts.map((layout) => ({ ...layout, title: "" }));
  return tableLines({ type: "table", columns, rows }, screen);
}
