import type { FlatCall, FlatHit, FlatRun, FlatStep } from "./row_types.ts";

/** `text` is what a run said, which `--no-text` leaves out; `name` is every other string. */
export type ColumnType = "name" | "text" | "integer" | "number" | "boolean" | "time";

export interface Rows {
  runs: FlatRun;
  steps: FlatStep;
  calls: FlatCall;
  hits: FlatHit;
}

export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell>;
export type Columns = Record<string, ColumnType>;

/** Takes a table's rows a run at a time. */
export interface TableWriter {
  write(rows: Row[]): void;
  finish(): void;
}

const time = { started_at: "time", duration_ms: "number" } as const;
export const spending = {
  input_tokens: "integer",
  output_tokens: "integer",
  cache_read_tokens: "integer",
  cache_write_tokens: "integer",
  reasoning_tokens: "integer",
  cost: "number",
} as const;

/** Stated, not inferred, so that an empty table and a column of nulls keep their types. */
export const columnsOf: { [Table in keyof Rows]: Record<keyof Rows[Table], ColumnType> } = {
  runs: {
    trajectory: "name",
    format: "name",
    source: "name",
    task_id: "name",
    task: "text",
    success: "boolean",
    reward: "number",
    models: "name",
    steps: "integer",
    replies: "integer",
    tool_calls: "integer",
    errors: "integer",
    ...time,
    ...spending,
    key: "name",
    name: "name",
    reason: "text",
    metadata: "name",
  },
  steps: {
    trajectory: "name",
    step: "integer",
    thread: "integer",
    agent: "name",
    parent: "integer",
    role: "name",
    name: "name",
    injected: "boolean",
    text: "text",
    reasoning: "text",
    tool_calls: "integer",
    call_id: "name",
    decision: "name",
    chosen: "name",
    confidence: "number",
    model: "name",
    stop_reason: "name",
    failed: "boolean",
    error: "text",
    ...time,
    ...spending,
    key: "name",
  },
  calls: {
    trajectory: "name",
    step: "integer",
    thread: "integer",
    call_id: "name",
    tool: "name",
    input: "text",
    result_step: "integer",
    output: "text",
    failed: "boolean",
    error: "text",
    ...time,
    key: "name",
  },
  hits: { trajectory: "name", step: "integer", motif: "name", severity: "name", note: "text", key: "name" },
};

/** Empties the columns of text, in place. */
export function blankText<Entry extends object>(rows: Entry[], columns: Columns): Entry[] {
  const blank = Object.fromEntries(
    Object.keys(columns).filter((key) => columns[key] === "text").map((key) => [key, null]),
  );
  return rows.map((row) => Object.assign(row, blank));
}
