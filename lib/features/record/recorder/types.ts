import type { Metadata, Outcome } from "../../../model/trajectory.ts";
import type { ProjectOptions } from "../../../store/project.ts";
import type { RecordedFile } from "../../../store/run_file/writer.ts";
import type { LiveFixes } from "../live/open_fixes.ts";

export type { RecordedFile };

/** Options of `openRecorder`. */
export interface RecorderOptions extends ProjectOptions, LiveFixes {
  /** False records nothing, at almost no cost. Defaults to true, unless `HINDCAST_RECORD` is `0`, `off` or `false`. */
  enabled?: boolean;
  /** Joins this run to other runs of the same task. */
  taskId?: string;
  /** Facts to filter and group the run by. An `X-Hindcast-Meta` header adds to them. */
  metadata?: Metadata;
  /** What sends the calls. Defaults to the global `fetch`. */
  fetch?: typeof fetch;
  /** Regular expressions for secrets of your own. Defaults to those in the config. */
  secretPatterns?: string[];
  /** Hears of a bad value or a failing disk, once for each message. Defaults to a line on stderr. */
  onWarning?: (message: string) => void;
}

/** A choice that the agent's code made, or took from a model. */
export interface DecisionInput<Option extends string = string> {
  /** What is being decided, such as `choose_tool`. */
  name: string;
  /** What could be chosen. These are stored, so they should be names and not text. */
  options: readonly Option[];
  /** One of the options. Anything else is left out, with a warning. */
  chosen: Option;
  /** From 0 to 1. Anything else is left out, with a warning. */
  confidence?: number;
}

/** Records one run from inside the agent's process. Its functions need no `this`, and throw nothing of their own. */
export interface Recorder extends AsyncDisposable {
  /** The run's id. Empty if the recorder is off. */
  readonly id: string;
  /** Hand this to a model's client, and its calls are recorded. */
  readonly fetch: typeof fetch;
  /** Times `work`, and gives what it gives. What happens inside nests under it, across `await`s. */
  span<Result>(name: string, work: () => Result): Result;
  /** Labels all that `work` does as that of one agent, across `await`s. */
  branch<Result>(name: string, work: () => Result): Result;
  /** Records a decision, and gives back what was chosen. */
  decision<Option extends string>(decision: DecisionInput<Option>): Option;
  /** Ends the run, with its outcome if that is known. */
  close(outcome?: Outcome): Promise<RecordedFile>;
}
