import type { SimpleEdits } from "../../fix/simple_fix.ts";
import type { FixSource } from "../../fix/open_fix.ts";

/** A line for the shell, or a program and its arguments. */
export type SuiteCommand = string | readonly string[];

/** Variables for the environment. A number or a boolean is written out. */
export type SuiteVariables = Readonly<Record<string, string | number | boolean>>;

/** One text, or several that must each hold. `{{expected}}`, `{{input}}` or the name of a `var` is the task's. */
export type CheckTexts = string | number | readonly (string | number)[];

/** Conditions on a try, all of which must hold. The answer is the agent's stdout, or with none its last reply. */
export interface SuiteCheck {
  /** A command that must exit with status 0. */
  run?: SuiteCommand;
  /** What the answer must contain. */
  contains?: CheckTexts;
  /** What the answer must not contain. */
  notContains?: CheckTexts;
  /** What the answer must be, but for space around it. */
  equals?: string | number;
  /** A regular expression that the answer must match. `/…/i` gives it flags. */
  matches?: CheckTexts;
  /** A tool that must have been called. */
  called?: CheckTexts;
  /** A tool that must not have been called. */
  notCalled?: CheckTexts;
  /** A motif that must not fire, by name or path. */
  noMotif?: CheckTexts;
  /** A question to which the judge must say yes. */
  judge?: CheckTexts;
}

/** A command, some conditions, or a list of conditions. */
export type SuiteChecks = SuiteCommand | SuiteCheck | readonly SuiteCheck[];

/** One thing to ask of the agent. */
export interface SuiteTask {
  /** Joins its runs across variants and baselines. It is `HINDCAST_TASK`, and defaults to a digest of the input. */
  id?: string | number;
  /** It is `HINDCAST_INPUT`. Anything but a string is given as JSON. */
  input?: unknown;
  /** The right answer. Only checks get it, as `HINDCAST_EXPECTED` and `{{expected}}`. */
  expected?: unknown;
  /** Further values. `repo` is `HINDCAST_VAR_REPO` and `{{repo}}`. */
  vars?: Readonly<Record<string, unknown>>;
  /** Checks of this task alone, besides the suite's. */
  check?: SuiteChecks;
  /** Its own time limit. */
  timeout?: string | number;
}

/** One way to run the agent. */
export interface SuiteVariant {
  /** What results call it. It is `HINDCAST_VARIANT`, and defaults to its model, else its place. */
  name?: string | number;
  /** Variables, over the suite's. */
  env?: SuiteVariables;
  /** A command in place of the suite's. */
  command?: SuiteCommand;
  /** The model that each request is sent to, whatever the agent asked for. It is also `HINDCAST_MODEL`. */
  model?: string;
  /** A fix or hint to apply to each request: a name, a path, an object, or edits such as `{ appendSystem }`. */
  fix?: FixSource | SimpleEdits | readonly (FixSource | SimpleEdits)[];
}

/** Tasks for an agent, and how to check them. A suite file holds the same as YAML. */
export interface Suite {
  /** Defaults to the file's name. */
  name?: string;
  /** Starts the agent, in the suite's folder. Only a suite whose variants all have their own may leave it out. */
  command?: SuiteCommand;
  /** The tasks, or the path of a CSV or JSONL file of them. A string in the list is an input. */
  tasks: string | readonly (SuiteTask | string)[];
  /** What decides each try. With none, the agent's exit status does. */
  check?: SuiteChecks;
  /** Runs before each try. */
  setup?: SuiteCommand;
  /** How often each task is tried under each variant. Defaults to 1, and against a baseline to at most 10. */
  repeat?: number;
  /** A list, or a map by name. The others are compared with the first. */
  variants?: readonly SuiteVariant[] | Readonly<Record<string, SuiteVariant | null>>;
  /** Variables for every command. */
  env?: SuiteVariables;
  /** The time limit of each command of a try: seconds, or a text such as `90s` or `10m`. Defaults to 10 minutes. */
  timeout?: string | number;
  /** How many tries run at once. Defaults to 4. */
  concurrency?: number;
  /** The most paid calls, over all tries. Defaults to the config's, else to 100 for each try. */
  maxCalls?: number;
  /** The most US dollars to spend, over all tries. */
  maxCost?: number;
  /** Answers the `judge` checks, as `provider:model`. */
  judge?: string;
  /** The names of variables that hold custom endpoints, as `run --env` takes them. */
  endpoints?: readonly string[];
  /** Also captures URLs that are fixed in code. A list names hosts to open besides the providers'. */
  intercept?: boolean | readonly string[];
}
