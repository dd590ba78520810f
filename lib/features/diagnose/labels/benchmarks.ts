// The rows of each benchmark, as a task, a message list and the position of the message that is the cause.

import { HindcastError } from "../../../model/error.ts";
import { asArray, asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";

const ROLES = /^(?:system|developer|user|assistant|tool)$/;
const TERMINAL = /^computer_?terminal$/i;

export interface LabelledRow {
  id?: unknown;
  set?: string;
  group?: string;
  task?: string;
  messages: unknown[];
  /** Null for a run that succeeded. */
  cause: number | null;
  alternatives?: unknown[];
}

/** These benchmarks put a speaker's name in `role`, and a terminal's output in a person's place. */
function messageOf({ role, name, content }: JsonObject): JsonObject {
  const given = role === "human" ? "user" : String(role ?? "assistant");
  const speaker = asString(name) ?? (ROLES.test(given) ? undefined : given);
  const known = ROLES.test(given) ? given : "assistant";
  return {
    role: TERMINAL.test(speaker ?? "") ? "tool" : known,
    name: speaker === known ? undefined : speaker,
    content: content ?? "",
  };
}

/** Labels name a message by its own number, which starts at 0 in some sets and at 1 in others. */
function numbered(items: JsonObject[], label: unknown): Pick<LabelledRow, "messages" | "cause"> {
  const cause = items.findIndex(({ step }, position) => String(step ?? position) === String(label));
  if (cause < 0) throw new HindcastError(`its label names step ${label}, which it does not have`);
  return { messages: items.map(messageOf), cause };
}

function rootCauseRow({ id, set, group, task, messages, label }: JsonObject): LabelledRow {
  const { step, alt } = asObject(label);
  if (label !== null && !Number.isInteger(step)) {
    throw new HindcastError("its label has no whole-numbered step");
  }
  const cause = label === null ? null : Number(step);
  return {
    id,
    set: asString(set),
    group: asString(group),
    task: asString(task),
    messages: asArray(messages),
    cause,
    alternatives: asObjects(alt).map(({ step }) => step),
  };
}

/** LongRCA, AgenTracer and Who&When. */
function historyRow({ question_ID: id, question, history, mistake_step }: JsonObject): LabelledRow {
  const set = asString(id)?.match(/^(.+)__\d+$/)?.[1];
  return { id, set, task: asString(question), ...numbered(asObjects(history), mistake_step) };
}

function trajErrBenchRow({ messages, metadata }: JsonObject): LabelledRow {
  const { annotation, task_description } = asObject(metadata);
  const label = asObject(annotation).critical_error_step;
  return { task: asString(task_description), ...numbered(asObjects(messages), label) };
}

/** AgentRx keeps its labels and its runs in two files. */
export function agentRxRow(label: JsonObject, run: JsonObject): LabelledRow {
  const { trajectory_id: id, instruction, steps } = run;
  const rootId = label.root_cause_failure_id ?? asObject(label.root_cause).failure_id;
  const root = asObjects(label.failures).find(({ failure_id }) => String(failure_id) === String(rootId));
  if (!root) throw new HindcastError("none of its failures is marked as the root cause");
  const inOrder = (items: unknown, key: string) =>
    asObjects(items).sort((a, b) => Number(a[key]) - Number(b[key]));
  const items = inOrder(steps, "index").map(({ index, substeps }) => {
    const parts = inOrder(substeps, "sub_index");
    const content = parts.map((part) => part.content ?? "").join("\n\n");
    return { step: index, role: parts[0]?.role, content };
  });
  return { id, task: asString(instruction), ...numbered(items, root.step_number) };
}

export function labelledRow(row: JsonObject): LabelledRow {
  if ("messages" in row && "label" in row) return rootCauseRow(row);
  if ("history" in row && "mistake_step" in row) return historyRow(row);
  if ("messages" in row && "annotation" in asObject(row.metadata)) return trajErrBenchRow(row);
  throw new HindcastError(
    "not a labelled run: expected { task, messages, label: { step } }, or a row of TrajErrBench, LongRCA, AgentRx or AgenTracer",
  );
}
