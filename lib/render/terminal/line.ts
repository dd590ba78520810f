import { eastAsianWidth } from "get-east-asian-width";
import type { Span, Text } from "../spans.ts";
import { cleanSpans, type Privacy, withoutMiddle } from "../clean.ts";

/** One row of the terminal, already clean. */
export type Line = Span[];

export interface Screen extends Privacy {
  /** Columns to fit; Infinity where nothing should be cut or wrapped. */
  width: number;
}

const METER_WIDTH = 8;
const NARROW = /^[ -\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc]*$/;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;

function characterWidth(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x300) return 1;
  return ZERO_WIDTH.test(character) ? 0 : eastAsianWidth(code);
}

export function textWidth(text: string): number {
  if (NARROW.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += characterWidth(character);
  return width;
}

export function widthOf(line: Line): number {
  return line.reduce((sum, span) => sum + textWidth(span.text), 0);
}

export function widest(lines: Line[]): number {
  return lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
}

export function lineOf(text: Text, screen: Screen): Line {
  const spans = cleanSpans(text, screen);
  if (spans.every(({ meter }) => meter === undefined)) return spans;
  return spans.flatMap((span): Line => {
    if (span.meter === undefined) return [span];
    const eighths = Math.ceil(Math.min(1, Math.max(0, span.meter)) * METER_WIDTH * 8);
    const bar = "█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉"[eighths & 7].trim();
    return [span, { text: ` ${bar.padEnd(METER_WIDTH)}`, tone: span.tone ?? "code" }];
  });
}

/** Gives a tone to the parts that have none. */
export function tinted(line: Line, tone: Span["tone"]): Line {
  return line.map((span) => ({ ...span, tone: span.tone ?? tone }));
}

export function spaces(width: number): Span {
  return { text: " ".repeat(Math.max(0, width)) };
}

/** How many of a text's code units fit in `width` columns. */
function fitting(text: string, width: number): number {
  let length = 0;
  for (const character of text) {
    width -= characterWidth(character);
    if (width < 0) break;
    length += character.length;
  }
  return length;
}

export function cut(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  if (line.length === 1 && line[0].name && NARROW.test(line[0].text)) {
    return [{ ...line[0], text: withoutMiddle(line[0].text, width) }];
  }
  const kept: Line = [];
  let room = width - 1;
  for (const span of line) {
    const length = fitting(span.text, room);
    if (length < span.text.length) return [...kept, { ...span, text: `${span.text.slice(0, length)}…` }];
    kept.push(span);
    room -= textWidth(span.text);
  }
  return kept;
}

/** Exactly `width` columns wide. */
export function padded(line: Line, width: number, align?: "right"): Line {
  const kept = cut(line, width);
  const gap = spaces(width - widthOf(kept));
  return align === "right" ? [gap, ...kept] : [...kept, gap];
}

/** Breaks between words, and within a word only if it is wider than a row. */
export function wrapped(line: Line, width: number): Line[] {
  if (widthOf(line) <= width) return [line];
  const rows: Line[] = [[]];
  let used = 0;
  for (const span of line) {
    for (let word of span.text.match(/ +|[^ ]+/g) ?? []) {
      const isGap = word[0] === " ";
      if (isGap && used + word.length >= width) used = width;
      else if (!isGap && used > 0 && used + textWidth(word) > width && textWidth(word) <= width) used = width;
      while (word && !(isGap && used >= width)) {
        const length = fitting(word, width - used) || (used === 0 ? 2 : 0);
        rows[rows.length - 1].push({ ...span, text: word.slice(0, length) });
        used += textWidth(word.slice(0, length));
        word = word.slice(length);
        if (word) [used, rows[rows.length]] = [0, []];
      }
    }
  }
  return rows;
}

/** Puts `first` before the first row and `rest` before the others. */
export function hanging(rows: Line[], first: Line, rest: Line = [spaces(widthOf(first))]): Line[] {
  return rows.map((row, index) => [...(index ? rest : first), ...row]);
}

export function narrowed(screen: Screen, by: number): Screen {
  return { ...screen, width: Math.max(10, screen.width - by) };
}

/** Columns of rows, side by side. */
export function beside(columns: Line[][], widths: number[], aligns: ("right" | undefined)[] = []): Line[] {
  const height = Math.max(1, ...columns.map((rows) => rows.length));
  const lines: Line[] = [];
  // `flatMap` is slow over a table of thousands of rows.
  for (let row = 0; row < height; row++) {
    const line: Line = [];
    columns.forEach((rows, at) =>
      line.push(spaces(at ? 2 : 0), ...padded(rows[row] ?? [], widths[at], aligns[at]))
    );
    lines.push(line);
  }
  return lines;
}
