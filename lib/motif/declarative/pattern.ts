import { RE2JS } from "re2js";
import { asObject } from "../../model/json.ts";
import type { Step, ToolCall } from "../../model/trajectory.ts";
import type { StepPattern } from "./types.ts";

/** What a pattern is tested on: a step, with one call that it makes or answers. */
export interface TestedStep {
  step: Step;
  call?: ToolCall;
  result?: Step;
}

export interface CompiledPattern {
  matches(tested: TestedStep): boolean;
  /** Whether it tests a call's result, and not the reply that makes the call. */
  needsResult: boolean;
}

type Test<Value> = (value: Value) => boolean;

export function finder(source: string, flags = RE2JS.MULTILINE): Test<string> {
  const expression = RE2JS.compile(source, flags);
  return (text) => expression.test(text);
}

function someString(value: unknown, test: Test<string>): boolean {
  if (typeof value === "string") return test(value);
  return typeof value === "object" && value !== null &&
    Object.values(value).some((item) => someString(item, test));
}

/** Looks in the strings too, since JSON escapes the quotes and line breaks that a user's pattern spells plainly. */
function valueFinder(source: string): Test<unknown> {
  const find = finder(source);
  return (value) =>
    someString(value, find) ||
    (typeof value !== "string" && value !== undefined && find(JSON.stringify(value)));
}

function argumentsFinder(patterns: string | Record<string, string>): Test<unknown> {
  if (typeof patterns === "string") return valueFinder(patterns);
  const fields = Object.entries(patterns).map(([name, source]) => [name, valueFinder(source)] as const);
  return (input) => fields.every(([name, find]) => find(asObject(input)[name]));
}

export function compilePattern(pattern: StepPattern): CompiledPattern {
  const { role, text, tool, arguments: input, result, failed } = pattern;
  const needsResult = result !== undefined || failed !== undefined || role === "tool";
  const tests: Test<TestedStep>[] = [];
  if (role) tests.push(({ step }) => step.role === role);
  if (needsResult) tests.push((tested) => tested.result !== undefined);
  if (tool !== undefined) {
    const isTool = finder(`^(?:${tool})$`, RE2JS.CASE_INSENSITIVE);
    tests.push(({ call, result }) => Boolean(call ?? result) && isTool(call?.name ?? result?.name ?? ""));
  }
  if (failed !== undefined) tests.push(({ result }) => (result?.error !== undefined) === failed);
  if (input !== undefined) {
    const find = argumentsFinder(input);
    tests.push(({ call }) => call !== undefined && find(call.input));
  }
  if (result !== undefined) {
    const find = finder(result);
    tests.push((tested) => find(tested.result?.text || tested.result?.error || ""));
  }
  if (text !== undefined) {
    const find = finder(text);
    tests.push(({ step }) => find(step.text));
  }
  return { needsResult, matches: (tested) => tests.every((test) => test(tested)) };
}

/** The ways in which a step can match. `answered` is the call that it is the result of. */
export function testedIn(
  step: Step,
  answered: ToolCall | undefined,
  pattern: CompiledPattern,
): TestedStep[] {
  if (step.role === "tool") return [pattern.needsResult ? { step, result: step, call: answered } : { step }];
  return step.toolCalls.length ? step.toolCalls.map((call) => ({ step, call })) : [{ step }];
}
