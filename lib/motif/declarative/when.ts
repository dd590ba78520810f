// The `when` of a declarative motif: tests on what the agent knew when it made the call.

import type { ToolCall } from "../../model/trajectory.ts";
import type { CallContext } from "../context/context.ts";
import { leavesOf, magnitudeOf, plainValue, valueDigest } from "../context/values.ts";
import { finder } from "./pattern.ts";
import type { Circumstances, FieldTest } from "./types.ts";

type Test = (call: ToolCall, context: CallContext) => boolean;

function passes(value: string | undefined, test: FieldTest): boolean {
  if (value === undefined) return false;
  if (typeof test !== "object") {
    return plainValue(value) === plainValue(test) || valueDigest(plainValue(value)) === test;
  }
  const { above = -Infinity, below = Infinity } = test;
  return magnitudeOf(value) > magnitudeOf(above) && magnitudeOf(value) < magnitudeOf(below);
}

/** A test of each named argument against a field of the record. */
function comparing(
  pairs: Record<string, string>,
  holds: (argument: string, field: string) => boolean,
): Test[] {
  return Object.entries(pairs).map(([argument, field]) => (call, context) => {
    const known = context.recordOf(call).get(field);
    return known !== undefined &&
      (leavesOf(call.input).get(argument) ?? []).some((value) => holds(plainValue(value), plainValue(known)));
  });
}

export function compileWhen(when: Circumstances): Test {
  const { confirmed, userSaid, record = {}, source = {}, differs = {}, exceeds = {} } = when;
  const tests: Test[] = [];
  if (confirmed !== undefined) tests.push((_, context) => context.confirmed === confirmed);
  if (userSaid !== undefined) {
    const find = finder(userSaid);
    tests.push((_, context) => find(context.userSaid));
  }
  for (const [field, test] of Object.entries(record)) {
    tests.push((call, context) => passes(context.recordOf(call).get(field), test));
  }
  for (const [argument, wanted] of Object.entries(source)) {
    tests.push((call, context) =>
      (leavesOf(call.input).get(argument) ?? []).some((value) => context.sourceOf(value) === wanted)
    );
  }
  tests.push(...comparing(differs, (argument, field) => argument !== field));
  tests.push(...comparing(exceeds, (argument, field) => Number(argument) > Number(field)));
  return (call, context) => tests.every((test) => test(call, context));
}
