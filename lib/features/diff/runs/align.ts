import { anchorsBetween } from "./anchors.ts";

/** A sequence as numbers, which are equal where its items agree in that respect. Each implies the next. */
export interface Keys {
  whole: Int32Array;
  /** The name, the choice and its arguments. */
  call: Int32Array;
  choice: Int32Array;
  name: Int32Array;
}

/** Positions in the two sequences; -1 for an item that one of them lacks. */
export type Pair = [before: number, after: number];

/** Less than a changed choice, which is less than two gaps: a shift beats a row of changed choices. */
const GAP = 4;
const WINDOW = 96;
/** Up to this many cells, the best alignment is worked out in full. */
const EXACT_CELLS = 4_000_000;
const ANCHOR_LENGTHS = [32, 4];

class Aligner {
  readonly pairs: Pair[] = [];
  #cells = new Int32Array(0);
  /** How far each sequence has been aligned. */
  #i = 0;
  #j = 0;

  constructor(private readonly a: Keys, private readonly b: Keys) {}

  /** Aligns everything up to these ends. Long stretches are first cut at passages that occur once in both. */
  alignTo(endA: number, endB: number, anchorLengths: number[]): void {
    const { a, b } = this;
    this.#skipEqual(endA, endB);
    let tail = 0;
    while (
      tail < Math.min(endA - this.#i, endB - this.#j) && a.whole[endA - tail - 1] === b.whole[endB - tail - 1]
    ) {
      tail++;
    }
    const [lastA, lastB] = [endA - tail, endB - tail];
    const [i, j] = [this.#i, this.#j];
    const isWhole = anchorLengths === ANCHOR_LENGTHS;
    if ((lastA - i) * (lastB - j) <= (isWhole ? EXACT_CELLS : WINDOW ** 2)) {
      this.#solve(lastA - i, lastB - j, true);
    } else if (anchorLengths.length) {
      const [length, ...shorter] = anchorLengths;
      for (const [x, y] of anchorsBetween(a.call.subarray(i, lastA), b.call.subarray(j, lastB), length)) {
        this.alignTo(i + x, j + y, shorter);
        this.pairs.push([this.#i++, this.#j++]);
      }
      this.alignTo(lastA, lastB, shorter);
    } else this.#slide(lastA, lastB);
    this.#skipEqual(endA, endB);
  }

  #skipEqual(endA: number, endB: number): void {
    while (this.#i < endA && this.#j < endB && this.a.whole[this.#i] === this.b.whole[this.#j]) {
      this.pairs.push([this.#i++, this.#j++]);
    }
  }

  /** With nothing to anchor on, a window moves along, and only the first half of each answer is kept. */
  #slide(endA: number, endB: number): void {
    while (Math.min(endA - this.#i, endB - this.#j) > WINDOW) {
      this.#solve(WINDOW, WINDOW, false);
      this.#skipEqual(endA, endB);
    }
    this.#solve(endA - this.#i, endB - this.#j, true);
  }

  #cost(i: number, j: number): number {
    const { a, b } = this;
    if (a.choice[i] !== b.choice[j]) return a.name[i] === b.name[j] ? 6 : 3 * GAP;
    return a.call[i] !== b.call[j] ? 2 : a.whole[i] !== b.whole[j] ? 1 : 0;
  }

  /** The cheapest edit of the next `rows` and `columns` items. A window may leave its last items over. */
  #solve(rows: number, columns: number, toEnd: boolean): void {
    const [i, j, width] = [this.#i, this.#j, columns + 1];
    if (this.#cells.length < (rows + 1) * width) this.#cells = new Int32Array((rows + 1) * width);
    const cells = this.#cells;
    const leftOver = toEnd ? GAP : GAP / 2;
    for (let y = 0; y <= columns; y++) cells[rows * width + y] = (columns - y) * leftOver;
    for (let x = rows - 1; x >= 0; x--) {
      cells[x * width + columns] = (rows - x) * leftOver;
      for (let y = columns - 1, at = x * width + y; y >= 0; y--, at--) {
        const gap = Math.min(cells[at + 1], cells[at + width]) + GAP;
        cells[at] = Math.min(gap, cells[at + width + 1] + this.#cost(i + x, j + y));
      }
    }
    for (let x = 0, y = 0; toEnd ? x < rows || y < columns : Math.max(x, y) < WINDOW / 2;) {
      const at = x * width + y;
      if (x < rows && y < columns && cells[at] === cells[at + width + 1] + this.#cost(i + x, j + y)) {
        this.pairs.push([this.#i++, this.#j++]);
      } else if (y === columns || (x < rows && cells[at] === cells[at + width] + GAP)) {
        this.pairs.push([this.#i++, -1]);
      } else this.pairs.push([-1, this.#j++]);
      [x, y] = [this.#i - i, this.#j - j];
    }
  }
}

/** Pairs the items of two sequences in order, with few edits, in time that is linear in their length. */
export function align(before: Keys, after: Keys): Pair[] {
  const aligner = new Aligner(before, after);
  aligner.alignTo(before.whole.length, after.whole.length, ANCHOR_LENGTHS);
  return aligner.pairs;
}
