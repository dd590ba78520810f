import type { Metadata, Role, Step, StepRef, Tool, ToolCall } from "./trajectory.ts";

/** How much a hit matters. Gates fail on `error` unless told otherwise. */
export type Severity = "error" | "warning" | "note";

/** A test on a step, given only its past. */
export interface Motif {
  /** A short name, such as `blind-edit`. */
  name: string;
  /** The mistake, in one line. */
  description: string;
  /** Defaults to `warning`. */
  severity?: Severity;
  /** What to change so that it stops. */
  advice?: string;
  /** Whether the step shows the mistake; a string is the evidence. */
  detect(step: Step, past: Past): boolean | string;
  /** Whether the step shows the right behaviour instead. */
  expect?(step: Step, past: Past): boolean;
  /** The US dollars that were wasted at a step where `detect` fired, if that is known. */
  cost?(step: Step, past: Past): number | undefined;
  /** What shows only once a thread is over. */
  end?(past: Past): { step: number; note: string; cost?: number }[];
}

/** A step where a motif fired. */
export interface Hit extends StepRef {
  /** The motif's name. */
  motif: string;
  /** The motif's severity. */
  severity: Severity;
  /** The evidence. */
  note: string;
  /** The US dollars that the mistake wasted, where the motif can tell. */
  cost?: number;
}

/** A read-only view of the steps before the one being tested, in its thread. It is indexed, and never a copy. */
export interface Past {
  /** The steps so far, oldest first. */
  readonly steps: readonly Step[];
  /** The tools on offer; empty if the log has no definitions. */
  readonly tools: readonly Tool[];
  /** What the agent was asked. */
  readonly task: string | undefined;
  /** The task's id, where the run has one. */
  readonly taskId: string | undefined;
  /** The facts that the log gives about the run. */
  readonly metadata: Readonly<Metadata> | undefined;
  /** The same view over all threads. */
  readonly run: Past;
  /** The latest step, or the latest of one role. */
  last(role?: Role): Step | undefined;
  /** Earlier calls of one tool, or of all, oldest first. */
  calls(tool?: string): readonly PastCall[];
  /** Earlier calls with the same tool and arguments, oldest first. */
  identical(call: ToolCall): readonly PastCall[];
  /** The call that a tool result answers. */
  callOf(result: Step): PastCall | undefined;
  /** A summary of the steps so far. Each step is folded in once, so asking at every step stays linear. */
  track<State>(tracker: Tracker<State>): State;
}

/** An earlier tool call, with what came of it. */
export interface PastCall extends ToolCall {
  /** The reply that made it. */
  readonly step: Step;
  /** Its result, once that has arrived. */
  readonly result?: Step;
}

/** Builds a summary for {@link Past.track}. Define it once, outside `detect`: the object is the summary's key. */
export interface Tracker<State> {
  /** The summary of no steps. */
  start(): State;
  /** Updates the summary in place. `call` is the call that `step` answers, if it is a tool result. */
  add(state: State, step: Step, call: PastCall | undefined): void;
}

/** An edit to a request. A hint is a fix with a `when`. */
export interface Fix {
  /** A short name, such as `read-first`. */
  name: string;
  /** Applies the fix only where this holds. */
  when?(past: Past): boolean;
  /** Rewrites the system prompt. */
  system?(current: string): string;
  /** Rewrites the tool definitions. */
  tools?(current: Tool[]): Tool[];
  /** Rewrites the text of each message, for templates and project instructions. */
  messages?(text: string, role: Role): string;
  /** A message to add at the end of the conversation. */
  hint?: string;
  /** Another model to send the request to. */
  model?: string;
}
