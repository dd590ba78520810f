// How a feature declares a command. `lib/hosts/cli` turns the declaration into a parser and its help.

import * as z from "zod";
import { RECORDED } from "../../load/sources/schemes.ts";
import { wholeNumber } from "./options.ts";

type Shape = Record<string, z.ZodType>;
type Input<Fields extends Shape> = z.output<z.ZodObject<Fields>> & { json?: boolean };

export interface Command<
  Args extends Shape = Shape,
  Flags extends Shape = Shape,
  Options extends z.ZodObject = z.ZodObject,
  Result = object | void,
> {
  /** For a subcommand that has no summary in the table of features. */
  description?: string;
  /** In place of the usage line that its arguments would give. */
  usage?: string;
  /** Its arguments in order, each described. A list takes all that are left. */
  args?: Args;
  /** The schema of the function that it calls. Each option that has a flag becomes one of the command's. */
  options?: Options;
  /** The options, or whole groups of them, that it has no flag for. */
  without?: string[];
  /** Flags of its own, which are not passed on as options. Every command has `--json`. */
  flags?: Flags;
  /** The flags that each flag cannot be given with. */
  conflicts?: Record<string, string[]>;
  /** Set if flags after the first argument belong to another program. */
  passesFlagsOn?: boolean;
  /** Set if a first Ctrl-C should abort `options.signal`, so that the work stops and reports. */
  interruptible?: boolean;
  /** Each without the leading `hindcast`. */
  examples: string[];
  /** Gives a result to print, or nothing if it has printed for itself. */
  run(input: Input<Args> & Input<Flags>, options: z.output<Options>): Result | Promise<Result>;
  /** Runs once the result is printed, and may give the exit status. */
  finish?(result: Exclude<Result, void>, input: Input<Args> & Input<Flags>): Status | Promise<Status>;
}

type Status = number | void;
type None = Record<never, z.ZodType>;

/** Only infers the types of `run` from the schemas beside it. */
export function command<
  Result extends object | void,
  Args extends Shape = None,
  Flags extends Shape = None,
  Options extends z.ZodObject = z.ZodObject<None>,
>(declared: Command<Args, Flags, Options, Result>): Command {
  return declared as unknown as Command;
}

export const runsArg = z.array(z.string()).describe("files, folders, globs, run ids or sessions");
export const runsOrLast = runsArg.default(["last"]);
export const runsOrRecorded = runsArg.default([RECORDED]);
export const runArg = z.string().describe("a file, file#id, a run's id or its start, or claude:last");
export const runOrLast = runArg.default("last");
export const nameArg = z.string().describe("a name or a path");
export const stepArg = wholeNumber.describe("the step's number");

/** For runs whose default is the function's own, in words. */
export function runsOr(byDefault: string): z.ZodOptional<typeof runsArg> {
  return runsArg.describe(`${runsArg.description} (default: ${byDefault})`).optional();
}
