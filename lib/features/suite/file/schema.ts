// What a suite may hold. Each message ends the line "<file>:<line>: <key>: ".

import * as z from "zod";
import { MILLISECONDS_IN, millisecondsOf } from "../../../model/duration.ts";
import { isObject } from "../../../model/json.ts";
import { unknownOption } from "../../common/option_names.ts";

const LONGEST_TIMEOUT_HOURS = 168;
const MOST_REPEATS = 10_000;

/** A union that reports the faults of the one form that was meant, and not those of every form. */
function oneOf<Value>(choose: (value: unknown) => z.ZodType<Value>): z.ZodType<Value> {
  return z.unknown().transform((value, context) => {
    const { data, error } = choose(value).safeParse(value, { error: describeIssue });
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    return data!;
  });
}

export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const advice = unknownOption(issue.keys[0], Object.keys((issue.inst as z.ZodObject).shape));
    return `unknown key. ${advice.replace(/^.*"\. /s, "").replace("options", "keys").replace(/\.$/, "")}`;
  }
  if (issue.code !== "invalid_type") return undefined;
  if ((issue.input ?? null) === null) return "needs a value";
  const names: Record<string, string> = {
    array: "a list",
    object: "a map",
    record: "a map",
    string: "a text",
  };
  return `must be ${names[issue.expected] ?? `a ${issue.expected}`}`;
}

function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return oneOf((value) =>
    Array.isArray(value) ? z.array(item).min(1, "is empty") : item.transform((one) => [one])
  );
}

function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of ${least} or more`;
  const fits = (value: unknown) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
  return z.custom<number>(fits, `must be a whole number ${range}`);
}

const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: ({ input }) => (input ?? null) === null ? "needs a value" : "must be a text; put it in quotes",
}).transform(String);
const text = scalar.refine((value) => value.trim() !== "", "is empty");
const variables = z.record(z.string().regex(/^[^=\0]+$/), scalar);

export type Command = string | string[];

const command = oneOf<Command>((value) =>
  Array.isArray(value) ? z.array(scalar).refine(([program]) => program?.trim(), "is empty") : text
).refine(
  (value) => !/\{\{\s*(?:input|task|id|prompt|expected)\s*\}\}/.test(String(value)),
  'has a {{placeholder}}, but a task never goes through a shell. Read "$HINDCAST_INPUT" or "$HINDCAST_TASK"',
);

const timeout = scalar.transform((given) => millisecondsOf(given, "s") ?? NaN).refine(
  (time) => time > 0 && time <= LONGEST_TIMEOUT_HOURS * MILLISECONDS_IN.h,
  `must be seconds, or a time such as 90s or 10m, of at most ${LONGEST_TIMEOUT_HOURS}h`,
);

const texts = listOf(text);

const conditions = z.strictObject({
  run: command,
  contains: texts,
  notContains: texts,
  equals: scalar.transform((one) => [one]),
  matches: texts,
  called: texts,
  notCalled: texts,
  noMotif: texts,
  judge: texts,
}).partial().refine((value) => Object.values(value).some(Boolean), "has no condition");

export type Conditions = z.output<typeof conditions>;

const commandCheck = command.transform((run): Conditions => ({ run }));

const checks = oneOf((value) =>
  [value].flat().some(isObject)
    ? listOf(oneOf((item) => isObject(item) ? conditions : commandCheck))
    : commandCheck.transform((one) => [one])
);

/** Anything but a text is given to the agent as JSON. */
const content = z.unknown().transform((value) =>
  typeof value === "string" ? value : JSON.stringify(value ?? undefined)
);

const taskFields = z.strictObject({
  id: text,
  input: content,
  expected: content,
  vars: z.record(z.string(), content),
  check: checks,
  timeout,
}).partial();

export type TaskFields = z.output<typeof taskFields>;

export const taskKeys: string[] = Object.keys(taskFields.shape);

export const task = oneOf<TaskFields>((value) =>
  isObject(value) ? taskFields : text.transform((input) => ({ input }))
).refine(({ id, input } = {}) => id ?? input, "needs an id or an input");

const fix = z.custom<string | object>(
  (value) => (typeof value === "string" && value !== "") || isObject(value),
  "must be a name, a path or a map of edits",
);

const variant = z.strictObject({ name: text, env: variables, command, model: text, fix: listOf(fix) })
  .partial();

const variants = oneOf<z.output<typeof variant>[]>((value) =>
  isObject(value)
    ? z.record(z.string(), variant.nullable())
      .transform((map) => Object.entries(map).map(([name, fields]) => ({ name, ...fields })))
    : z.array(variant)
).refine((list) => list?.length !== 0, "is empty");

export const suiteSchema = z.strictObject({
  name: text,
  command,
  tasks: oneOf<string | TaskFields[]>((value) =>
    typeof value === "string" ? text : z.array(task).min(1, "is empty")
  ),
  check: checks,
  setup: command,
  repeat: wholeNumber(1, MOST_REPEATS),
  variants,
  env: variables,
  timeout,
  concurrency: wholeNumber(1),
  maxCalls: wholeNumber(0),
  maxCost: z.custom<number>(
    (value) => Number.isFinite(value) && Number(value) >= 0,
    "must be US dollars, such as 5",
  ),
  judge: text,
  endpoints: texts,
  intercept: oneOf<boolean | string[]>((value) => typeof value === "boolean" ? z.boolean() : texts),
}).partial();

/** Where a number is meant: in a setting, in a fix, and inside a value that the agent gets as JSON. */
const NOT_TEXT =
  /^(?:repeat|concurrency|maxCalls|maxCost|intercept)$|^variants\0[^\0]*\0fix\0|^tasks\0\d+\0(?:input|expected|vars\0[^\0]*)\0/;

export function isText(keys: string[]): boolean {
  return !NOT_TEXT.test(keys.join("\0"));
}

export type SuiteFields = z.output<typeof suiteSchema>;
