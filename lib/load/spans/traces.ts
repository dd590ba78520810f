import type { Outcome } from "../../model/trajectory.ts";
import type { ReadOptions } from "../format.ts";
import { outcomeOfScores, type Score } from "../outcome.ts";

/** A person's or a judge's rating from 0 to 1 passes from the middle up, unlike a benchmark's reward. */
const PASS_MARK = 0.5;

/** What a file holds of one trace. */
export interface Trace<Part> {
  id: string;
  parts: Part[];
  warnings: string[];
  outcomeOf(scores: Score[]): Outcome | undefined;
}

/** The traces of a file, in the order that they first appear. Each is freed once it has been taken. */
export function* tracesOf<Part>(
  readParts: (warn: (message: string) => void) => Iterable<Part>,
  idOf: (part: Part) => string,
  options: ReadOptions,
): Generator<Trace<Part>> {
  // An unreadable line names no trace, so the first gets its warning.
  const unplaced: string[] = [];
  const traces = Map.groupBy(readParts((message) => unplaced.push(message)), idOf);
  for (const [id, parts] of traces) {
    traces.delete(id);
    const warnings = unplaced.splice(0);
    const warn = (message: string) => warnings.push(message);
    yield { id, parts, warnings, outcomeOf: (scores) => outcomeOfScores(scores, options, warn, PASS_MARK) };
  }
}
