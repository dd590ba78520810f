import type { Severity } from "../../model/motif.ts";
import type { Role } from "../../model/trajectory.ts";

/**
 * A test on one step; every field given must hold. Strings are regular expressions in RE2 syntax, which never
 * backtracks. With `result` or `failed` it matches a tool result, else with `tool` or `arguments` the reply
 * that makes the call.
 */
export interface StepPattern {
  /** The step's role. */
  role?: Role;
  /** Found in the step's own text. */
  text?: string;
  /** Matches the tool's whole name, in any case. */
  tool?: string;
  /** Found in the arguments as JSON or in any string among them; or one pattern for each named argument. */
  arguments?: string | Record<string, string>;
  /** Found in the call's result. */
  result?: string;
  /** Whether the call failed, which is whether its result has an `error`. */
  failed?: boolean;
}

/** A motif as data: the content of `motif.yaml`. It needs `match`, `question` or both. */
export interface DeclarativeMotif {
  /** A short name, such as `force-push`. */
  name: string;
  /** The mistake, in one line. */
  description: string;
  /** Defaults to `warning`. */
  severity?: Severity;
  /** What to change so that it stops. */
  advice?: string;
  /** The step that is the mistake. */
  match?: StepPattern;
  /** Steps that must have come earlier in the thread, in this order. */
  after?: StepPattern[];
  /** The tool calls that must have come just before, in this order, with no other call between. */
  directlyAfter?: StepPattern[];
  /** A step that must not have come earlier in the thread. */
  without?: StepPattern;
  /** Fires only from this match of `match` in the thread on. */
  atLeast?: number;
  /** The right behaviour instead. */
  expect?: StepPattern;
  /** A yes-or-no question for a judge, asked of the steps that match, or of every reply. */
  question?: string;
}
