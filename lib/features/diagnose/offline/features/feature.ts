import type { Reading, TracedMove } from "../reading.ts";

const LATE = 10;

/** One thing that makes a move more or less likely to be where a run went wrong. */
export interface Feature {
  name: string;
  /** A value for each move, mostly from 0 to 1. */
  values(reading: Reading): number[];
  /** Where training starts and is pulled back to. It is set only for evidence that the labelled runs rarely hold. */
  prior?: number;
  /** Explains a value above 0, as the words that follow "It". */
  why?(move: TracedMove, reading: Reading): string | undefined;
}

type Measure = (move: TracedMove, reading: Reading) => unknown;

/** A number as it is; anything else by its truth. */
export function each(measure: Measure): Feature["values"] {
  return (reading) =>
    reading.moves.map((move) => {
      const value = measure(move, reading);
      return typeof value === "number" ? value : value ? 1 : 0;
    });
}

/** 1 for the first move of each episode that passes the test. */
export function first(test: Measure): Feature["values"] {
  return inEpisodes((moves, reading) => only(moves.find((move) => test(move, reading)), moves));
}

/** 1 for the last move of each episode that passes the test. */
export function last(test: Measure): Feature["values"] {
  return inEpisodes((moves, reading) => only(moves.findLast((move) => test(move, reading)), moves));
}

/** How many earlier moves of the episode pass the test. */
export function after(test: Measure): Feature["values"] {
  return inEpisodes((moves, reading) => {
    let passed = 0;
    return moves.map((move) => lateness(test(move, reading) ? passed++ : passed));
  });
}

export function inEpisodes(values: (moves: TracedMove[], reading: Reading) => number[]): Feature["values"] {
  return (reading) => reading.episodes.flatMap((moves) => values(moves, reading));
}

function only(found: TracedMove | undefined, moves: TracedMove[]): number[] {
  return moves.map((move) => Number(move === found));
}

/** Capped, so that a late position in a very long run does not outweigh real evidence. */
export function lateness(earlier: number): number {
  return Math.log1p(Math.min(earlier, LATE));
}

/** Each move's measure as a share of the run's largest. */
export function shareOfPeak(measure: (move: TracedMove) => number): Feature["values"] {
  return ({ moves }) => {
    const values = moves.map(measure);
    const peak = values.reduce((most, value) => Math.max(most, value), 1);
    return values.map((value) => value / peak);
  };
}

/** Brings a count to about the range of a yes or no. */
export function damped(amount: number): number {
  return Math.log1p(amount) / 3;
}
