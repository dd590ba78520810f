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

/** A value or its digest, or bounds on a number or a date. */
export type FieldTest = string | number | boolean | { above?: number | string; below?: number | string };

/**
 * Tests on what the agent knew when it made a call; every one given must hold. The record is the fields of the
 * earlier results about an id that the call passes, else of the latest result.
 */
export interface Circumstances {
  /** A test for each named field of the record. */
  record?: Record<string, FieldTest>;
  /** Where each named argument's value came from: a tool's `result`, else the `user` or the prompt, else `nowhere`. */
  source?: Record<string, "user" | "result" | "nowhere">;
  /** For each named argument, a field of the record from which it differs. */
  differs?: Record<string, string>;
  /** For each named argument, a field of the record that is smaller. */
  exceeds?: Record<string, string>;
  /** Whether the user's latest message answers the agent with a yes. */
  confirmed?: boolean;
  /** Found in the user's latest message. */
  userSaid?: string;
}

/** A way in which a run can differ from the passing runs of its task. */
export type Difference =
  | "no-call"
  | "extra-call"
  | "missing-call"
  | "skipped-lookup"
  | "wrong-lookup"
  | "unconfirmed"
  | "skipped-question"
  | "wrong-argument"
  | "missing-argument"
  | "repeated-call"
  | "wrong-figure";

/** One difference, with what the passing runs of each task did. `explain` writes these. */
export interface Contrast {
  /** How a run differs. */
  difference: Difference;
  /** The tool that it concerns. */
  tool?: string;
  /** The argument that it concerns. */
  argument?: string;
  /** What passing runs did, by the digest of their task. A run's own values are digests too. */
  tasks: Record<string, string[]>;
}

/** How a run can be ended by something other than its agent. */
export type Ending = "provider-error" | "time-out" | "limit" | "crash";

/** A motif as data: the content of `motif.yaml`. It needs one of `match`, `never`, `unlike`, `ending`, `use` and `question`. */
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
  /** What the agent must have known when it made the call that matches. */
  when?: Circumstances;
  /** Fires at the last reply of a thread in which no step matches this; with `after`, none since those. */
  never?: StepPattern;
  /** Fires where a run differs in one of these ways from the passing runs of its task. */
  unlike?: Contrast[];
  /** Fires where a run was ended in this way. */
  ending?: Ending;
  /** The name of a bundled or saved motif that this one stands for. */
  use?: string;
  /** The right behaviour instead. */
  expect?: StepPattern;
  /** A yes-or-no question for a judge, asked of the steps that match, or of every reply. */
  question?: string;
}
