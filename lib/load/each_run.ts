import { HindcastError } from "../model/error.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { Format, Input, ReadOptions } from "./format.ts";
import { LIST_ITEM } from "./identity.ts";
import { NotUnderstood } from "./unread.ts";

const JSON_LINES = /\.(jsonl|ndjson)(\.gz|\.zst)?$/i;

/** One candidate for a run: a line of a file, or an element of the array that a line holds. */
export interface Item {
  value: unknown;
  /** Its place, for warnings. */
  where: string;
  /** The id of a run that has none: the file's stem, numbered from the second run on. */
  name: string;
}

/**
 * Reads a file in which each item is a whole run. `read` gives nothing for an item of another format, which
 * is skipped with a warning on a neighbouring run. `isList` says whether an array is several items or one.
 */
export function eachRun(
  input: Input,
  read: (item: Item) => Iterable<Trajectory> | undefined,
  isList: (value: unknown[]) => boolean = () => true,
): Iterable<Trajectory> {
  const warnings: string[] = [];
  const runs = allItems(input, (message) => warnings.push(message), isList).flatMap((item, index) => {
    let found: Iterable<Trajectory> | undefined;
    try {
      found = read({ ...item, name: index === 0 ? input.stem : `${input.stem}-${index + 1}` });
      if (!found) warnings.push(`${item.where}: not a run like the others; skipped`);
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      warnings.push(`${item.where}: ${error.message.slice(0, -1)}; skipped`);
    }
    const isListed = JSON_LINES.test(input.name) || item.where.includes("item");
    return Iterator.from(found ?? []).map((run) => isListed && !run.key ? { ...run, key: LIST_ITEM } : run);
  });
  return withWarnings(runs, warnings);
}

/** A format whose every run is one JSON value, known by `isRun`. */
export function formatOfValues<Value>(
  isRun: (value: unknown) => value is Value,
  readRun: (value: Value, name: string, input: Input, options: ReadOptions) => Trajectory,
): Format {
  return {
    detect: (input) => firstItems(input).some(isRun),
    read: (input, options) =>
      eachRun(input, ({ value, name }) => isRun(value) ? [readRun(value, name, input, options)] : undefined),
  };
}

/** Moves `warnings`, which fill up while `runs` are read, to the next run. Any left at the end go to the last run. */
export function* withWarnings(runs: Iterable<Trajectory>, warnings: string[]): Generator<Trajectory> {
  let held: Trajectory | undefined;
  for (const run of runs) {
    if (held) yield held;
    held = run;
    held.warnings = warnings.splice(0).concat(held.warnings);
  }
  if (held) yield { ...held, warnings: held.warnings.concat(warnings) };
  else if (warnings.length > 0) throw new HindcastError(`${warnings[0].replace(/; [^;]*$/, "")}.`);
}

/** What a format's `detect` looks at: the first values of a file, or of the array that it is. */
export function firstItems({ head }: Input): unknown[] {
  return head.flatMap((value) => Array.isArray(value) ? value.slice(0, 8) : [value]);
}

/** What `unpack` finds in each item of a file. An item that it gives nothing for is reported as `problem`. */
export function* unpackItems<Part>(
  input: Input,
  warn: (message: string) => void,
  problem: string,
  unpack: (value: unknown, where: string) => Part[] | false,
): Generator<Part> {
  for (const { value, where } of allItems(input, warn)) {
    const parts = unpack(value, where);
    if (parts) yield* parts;
    else warn(`${where}: ${problem}; skipped`);
  }
}

/** Every value of a file, with an array standing for its elements. */
export function* allItems(
  input: Input,
  warn: (message: string) => void,
  isList: (value: unknown[]) => boolean = () => true,
): Generator<Omit<Item, "name">> {
  for (const { value, line } of input.records(warn)) {
    if (Array.isArray(value) && isList(value)) {
      for (const [index, item] of value.entries()) {
        yield { value: item, where: `line ${line}, item ${index}` };
      }
    } else yield { value, where: `line ${line}` };
  }
}
