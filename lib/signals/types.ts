import type { Step, ToolCall } from "../model/trajectory.ts";

/** What a call is for. `run` is any other command or code, and `other` any other tool. */
export type ActionKind = "read" | "write" | "test" | "run" | "wait" | "plan" | "finish" | "other";

/** One program of a command line, without wrappers such as `sudo` and `timeout 5`. */
export interface Invocation {
  /** Its name, without a folder, but for a script such as `bin/test`. */
  program: string;
  /** Its arguments, without quotes. */
  args: string[];
  /** Files that its output is sent to. */
  outputs: string[];
}

/** What a tool call does, whatever the agent names its tools. */
export interface Action {
  /** What it is mainly for. */
  kind: ActionKind;
  /** Whether it changes files or other state. A command that edits and then tests does both. */
  changes: boolean;
  /** The command line, if the tool is a shell. */
  command?: string;
  /** The programs that the command line starts. */
  programs: Invocation[];
  /** The files that it reads. */
  reads: string[];
  /** The files that it writes. */
  writes: string[];
}

/** A change to a file's text. */
export interface Edit {
  /** The file. */
  path: string;
  /** The text that is replaced; absent where the whole file is written. */
  before?: string;
  /** The new text. */
  after: string;
}

/** A call with what it does and what came of it. */
export interface Attempt extends Action {
  /** The call itself. */
  call: ToolCall;
  /** The reply that made it. */
  step: Step;
  /** Its changes to files. */
  edits: Edit[];
  /** Equal for calls of one tool with the same arguments. */
  key: string;
  /** Its place in `Ledger.attempts`. */
  position: number;
  /** The latest identical call of an earlier reply. */
  previous?: Attempt;
  /** Its result, once that has arrived. */
  result?: Step;
  /** Why it failed, if it did. An answer, such as `grep` finding nothing, is no failure. */
  failure?: string;
}

/** A tool result. */
export interface Observation {
  /** The result itself. */
  step: Step;
  /** Its call; absent where the agent writes its actions as text. */
  attempt?: Attempt;
  /** Why it failed, if it did. */
  failure?: string;
}

/** A thread's calls and results so far. Each fact is worked out once, for all motifs. */
export interface Ledger {
  /** Every call, oldest first. */
  readonly attempts: readonly Attempt[];
  /** Every result, oldest first. */
  readonly observations: readonly Observation[];
  /** The results that have arrived since the latest reply. */
  readonly unread: readonly Observation[];
  /** The latest step at which a person spoke, or -1. */
  readonly userSpokeAt: number;
  /** What a person last said. */
  readonly request: string;
  /** The latest step at which the harness rejected a reply for its form, or -1. */
  readonly rejectedAt: number;
  /** The latest run of tests. */
  readonly lastTest?: Attempt;
  /** By file name, the latest call that read or wrote it without an error. */
  readonly files: ReadonlyMap<string, Attempt>;
  /** The names of the files that the agent made with a command, and had not seen before. */
  readonly ownFiles: ReadonlySet<string>;
  /** The tools that have given a result that was no error. */
  readonly workingTools: ReadonlySet<string>;
  /** Whether the agent may know more than the thread shows: after a summary or an image, or with no prompt. */
  readonly hasHiddenPast: boolean;
  /** The calls of the step under test. */
  attemptsOf(step: Step): Attempt[];
  /** The call that a tool result answers. */
  answeredBy(result: Step): Attempt | undefined;
  /** The latest 30 calls, newest first. */
  recent(): Attempt[];
  /** Whether a person spoke, or another call may have changed something, since an attempt. */
  changedSince(earlier: Attempt): boolean;
}
