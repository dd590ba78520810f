// The patterns that are rules about an action: what the agent had read and been told, and what it left out.

import { append } from "../../model/append.ts";
import { inFocus } from "../../model/steps.ts";
import type { ToolCall, Trajectory } from "../../model/trajectory.ts";
import { CallContext } from "../../motif/context/context.ts";
import { isIdentifier, leavesOf, magnitudeOf, plainValue } from "../../motif/context/values.ts";
import { ActionReader } from "../../signals/action.ts";
import { type AddPattern, keyOf, type Pattern, patternOf } from "./pattern.ts";

/** Pairs of tools grow with the square of their number, so only the commonest are paired. */
const PAIRED_TOOLS = 24;
const MOST_THRESHOLDS = 16;
/** The calls of a long run repeat their circumstances. */
const MOST_ACTIONS = 40;

/** A tool with the places of its first and last call in a thread, and their steps. */
export type ToolUse = [tool: string, first: number, last: number, firstStep: number, lastStep: number];

/** Calls `visit` for each call that acts on something other than files or a shell, with what the agent knew then. */
export function forEachAction(
  run: Trajectory,
  visit: (call: ToolCall, context: CallContext, step: number) => void,
): void {
  const [contexts, actions] = [new Map<number, CallContext>(), new ActionReader()];
  let room = MOST_ACTIONS;
  for (const step of run.steps) {
    const context = contexts.getOrInsertComputed(step.thread, () => new CallContext());
    for (const call of inFocus(run, step.index) ? step.toolCalls : []) {
      if (actions.runsProgram(call)) continue;
      const { kind, writes } = actions.actionOf(call);
      if ((kind === "write" || kind === "other") && !writes.length && room-- > 0) {
        visit(call, context, step.index);
      }
    }
    context.add(step);
  }
}

export function addCircumstances(call: ToolCall, context: CallContext, add: AddPattern): void {
  const [{ name }, record] = [call, context.recordOf(call)];
  const plainRecord = Array.from(record, ([field, value]) => [field, plainValue(value)]);
  if (!context.confirmed) add("unconfirmed", name);
  for (const [field, value] of record) {
    // An id says which task, not which mistake.
    if (!/(?:^|_)id$|[a-z]Id$/.test(field) && (!isIdentifier(value) || Number(value) >= 0)) {
      add("record", name, field, value);
    }
  }
  for (const [argument, values] of leavesOf(call.input)) {
    for (const value of values.slice(0, 5)) {
      const plain = plainValue(value);
      const isNumber = !Number.isNaN(Number(plain));
      const source = isNumber || isIdentifier(value) ? context.sourceOf(value) : undefined;
      if (source) add("source", name, argument, source);
      for (const [field, known] of plainRecord) {
        const areNumbers = isNumber && known !== "" && !Number.isNaN(Number(known));
        if (plain !== known && (areNumbers || argument.split(".").at(-1) === field)) {
          add("differs", name, argument, field);
        }
        if (areNumbers && Number(plain) > Number(known)) add("exceeds", name, argument, field);
      }
    }
  }
}

/** The tools of each thread. */
export function toolUses(run: Trajectory): ToolUse[][] {
  const threads = new Map<number, Map<string, ToolUse>>();
  let place = 0;
  for (const { thread, toolCalls, index, role } of run.steps) {
    if (role !== "assistant" || !inFocus(run, index)) continue;
    const uses = threads.getOrInsertComputed(thread, () => new Map());
    for (const { name } of toolCalls) {
      const [, first = place, , firstStep = index] = uses.get(name) ?? [];
      uses.set(name, [name, first, place++, firstStep, index]);
    }
  }
  return Array.from(threads.values(), (uses) => [...uses.values()]);
}

export function commonestTools(threads: ToolUse[][]): string[] {
  const byTool = Map.groupBy(threads.flat(), ([tool]) => tool);
  return [...byTool].sort(([, a], [, b]) => b.length - a.length).slice(0, PAIRED_TOOLS).map(([tool]) => tool);
}

/** What a thread left out. A pattern with no step shows at the thread's end. */
export function addOmissions(
  uses: ToolUse[],
  paired: string[],
  add: (pattern: Pattern, step?: number) => void,
): void {
  if (!uses.length) add(["never", ""]);
  for (const missing of paired) {
    const other = uses.find(([tool]) => tool === missing);
    if (!other) add(["never", missing]);
    for (const [tool, first, , step] of uses) {
      if (tool === missing || !paired.includes(tool)) continue;
      if (!other || other[1] > first) add(["without", missing, tool], step);
      if (!other || other[2] < first) add(["unfollowed", tool, missing]);
    }
  }
}

/** Turns the patterns about single numbers and dates into patterns about thresholds. Members may repeat. */
export function addThresholds<Member>(shownBy: Map<string, Member[]>): void {
  const scales = new Map<string, { value: string; members: Member[] }[]>();
  for (const [key, members] of shownBy) {
    const pattern = patternOf(key);
    if (pattern[0] !== "record" || Number.isNaN(magnitudeOf(pattern[3]))) continue;
    const [, tool, field, value] = pattern;
    append(scales, keyOf(["record", tool, field, ""]), {
      value: value.replace(/^(\d{4}-\d\d-\d\d).*/, "$1"),
      members,
    });
    shownBy.delete(key);
  }
  for (const [key, scale] of scales) {
    const [, tool, field] = patternOf(key) as string[];
    const values = [...new Set(scale.map(({ value }) => value))].sort((a, b) =>
      magnitudeOf(a) - magnitudeOf(b)
    );
    const stride = Math.ceil(values.length / MOST_THRESHOLDS);
    const where = (holds: (magnitude: number) => boolean) =>
      scale.flatMap(({ value, members }) => holds(magnitudeOf(value)) ? members : []);
    for (let at = stride; at < values.length; at += stride) {
      const [low, high] = [values[at - 1], values[at]];
      shownBy.set(keyOf(["above", tool, field, low]), where((magnitude) => magnitude > magnitudeOf(low)));
      shownBy.set(keyOf(["below", tool, field, high]), where((magnitude) => magnitude < magnitudeOf(high)));
    }
  }
}
