import type { Severity } from "../../model/motif.ts";
import type { Role } from "../../model/trajectory.ts";

/** The columns that join the tables. */
export interface RunColumns {
  /** The run's id, which is unique among these rows. */
  trajectory: string;
  /** The run's key, which is the same in every export. */
  key: string;
}

/** The columns for tokens and their price. `null` is unknown, never zero. */
export interface SpendingColumns {
  /** All prompt tokens, cached ones included. */
  input_tokens: number | null;
  /** All generated tokens, reasoning included. */
  output_tokens: number | null;
  /** The part of the input that was read from a cache. */
  cache_read_tokens: number | null;
  /** The part of the input that was written to a cache. */
  cache_write_tokens: number | null;
  /** The part of the output that was reasoning. */
  reasoning_tokens: number | null;
  /** US dollars. */
  cost: number | null;
}

/** The columns for time. */
export interface TimeColumns {
  /** When it began, as ISO 8601 in UTC. */
  started_at: string | null;
  /** How long it took. */
  duration_ms: number | null;
}

/** One run as a flat row. */
export interface FlatRun extends RunColumns, TimeColumns, SpendingColumns {
  /** The format that it was read from. */
  format: string;
  /** The file or URL that it was read from. */
  source: string | null;
  /** Joins the runs of one task. */
  task_id: string | null;
  /** What the agent was asked. */
  task: string | null;
  /** Whether the task was done. */
  success: boolean | null;
  /** The score behind `success`. */
  reward: number | null;
  /** The models that replied, joined by commas. */
  models: string | null;
  /** How many steps it has. */
  steps: number;
  /** How many of them are model replies. */
  replies: number;
  /** How many tool calls it made. */
  tool_calls: number;
  /** How many steps failed. */
  errors: number;
  /** What its recorder called it. */
  name: string | null;
  /** Why it passed or failed, in the check's own words. */
  reason: string | null;
  /** Its metadata, as JSON. */
  metadata: string | null;
}

/** One step as a flat row. */
export interface FlatStep extends RunColumns, TimeColumns, SpendingColumns {
  /** The step's number. */
  step: number;
  /** Its thread's number. */
  thread: number;
  /** Its thread's label. */
  agent: string | null;
  /** The number of the enclosing span. */
  parent: number | null;
  /** Who it comes from. */
  role: Role;
  /** The speaker, tool or span. */
  name: string | null;
  /** Whether the harness wrote it in a person's or a model's place. */
  injected: boolean;
  /** Its visible text. */
  text: string | null;
  /** The model's reasoning. */
  reasoning: string | null;
  /** How many tool calls it made. */
  tool_calls: number;
  /** On a result, the call that it answers. */
  call_id: string | null;
  /** The name of a recorded decision. */
  decision: string | null;
  /** What that decision chose. */
  chosen: string | null;
  /** How sure the decision or the model was, from 0 to 1. */
  confidence: number | null;
  /** The model that replied. */
  model: string | null;
  /** Why the reply ended. */
  stop_reason: string | null;
  /** Whether it failed. */
  failed: boolean;
  /** What failed. */
  error: string | null;
}

/** One tool call and its result as a flat row. Its times are those of the tool's running. */
export interface FlatCall extends RunColumns, TimeColumns {
  /** The number of the reply that made the call. */
  step: number;
  /** That reply's thread. */
  thread: number;
  /** The call's id. */
  call_id: string;
  /** The tool. */
  tool: string;
  /** The arguments, as JSON unless the model wrote other text. */
  input: string | null;
  /** The number of the result; `null` if none came. */
  result_step: number | null;
  /** The result's text. */
  output: string | null;
  /** Whether the result is a failure; `null` if none came. */
  failed: boolean | null;
  /** What failed. */
  error: string | null;
}

/** One hit of a motif as a flat row. */
export interface FlatHit extends RunColumns {
  /** The step where the motif fired. */
  step: number;
  /** The motif's name. */
  motif: string;
  /** How much it matters. */
  severity: Severity;
  /** The evidence. */
  note: string | null;
}
