// How options are declared and checked. One schema serves a function, its command and its MCP tool.

import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { isObject } from "../../model/json.ts";
import { isS3 } from "../../s3/address.ts";
import { inCall } from "../../store/project.ts";
import { unknownOption, withoutUnset } from "./option_names.ts";

/** How the command line spells an option. */
export interface Flag {
  /** A placeholder such as `<n>`, or all of it, such as `-o, --out <file>`, where the name is not the option's. */
  usage: string;
  /** Reads a text that is not the value itself. `earlier` is what earlier uses of the flag gave. */
  parse?(text: string, earlier?: unknown): unknown;
  /** Set if it can be given many times. */
  repeats?: boolean;
  /** A variable that stands in for it. */
  env?: string;
  /** The heading that it has in the help. */
  group?: string;
}

/** The options that have a flag. Any other is the library's alone. */
export const flags = z.registry<Flag>();

/** An option with a flag that takes a value: by default, any text. */
export function flag<Schema extends z.ZodType = z.ZodString>(
  spelling: string | Flag,
  description: string,
  schema?: Schema,
): z.ZodOptional<Schema> {
  const option = ((schema ?? z.string()) as Schema).optional().describe(description);
  flags.add(option, typeof spelling === "string" ? { usage: spelling } : spelling);
  return option;
}

/** An option that is on or off. A `usage` such as `--no-text` makes its flag turn it off. */
export function toggle(description: string, usage = ""): z.ZodOptional<z.ZodBoolean> {
  return flag(usage, description, z.boolean());
}

/** A list, whose flag adds an item each time: by default, a text. */
export function repeated<Schema extends z.ZodType = z.ZodArray<z.ZodString>>(
  usage: string,
  description: string,
  schema?: Schema,
): z.ZodOptional<Schema> {
  const parse = (text: string, earlier: string[] = []) => [...earlier, text];
  return flag({ usage, parse, repeats: true }, description, (schema ?? z.array(z.string())) as Schema);
}

/** Puts the flags of some options under a heading. */
export function grouped<Shape extends Record<string, z.ZodType>>(group: string, shape: Shape): Shape {
  for (const option of Object.values(shape)) {
    const flag = flags.get(option);
    if (flag) flags.add(option, { ...flag, group });
  }
  return shape;
}

export const wholeNumber = z.int().min(0);
export const positiveInteger = z.int().min(1);
/** A limit, which `Infinity` lifts. */
export const upperLimit = z.union([wholeNumber, z.literal(Infinity)]);
/** Where to write. An address in a bucket would otherwise become a folder called `s3:`. */
export const localPath = z.string().refine(
  (path) => !isS3(path),
  "a local path, since only an export writes to a bucket",
);

export function callback<Callback>(): z.ZodOptional<z.ZodType<Callback>> {
  return z.custom<Callback>((value) => typeof value === "function", "a function").optional();
}

/** An object whose fields are checked where it is used, such as a motif or a run. */
export function anObject<Value>(): z.ZodType<Value> {
  return z.custom<Value>(isObject, "an object");
}

export function oneOrMany<Item>(item: z.ZodType<Item>): z.ZodType<Item | readonly Item[]> {
  return z.union([item, z.array(item)]);
}

function numberName({ minValue, maxValue, format }: z.ZodNumber): string {
  const [least, most] = [minValue, maxValue].map((bound) =>
    Math.abs(bound!) < Number.MAX_SAFE_INTEGER ? bound : null
  );
  const range = least === null ? "" : most === null ? ` of ${least} or more` : ` from ${least} to ${most}`;
  return `a ${format ? "whole" : "finite"} number${range}`;
}

const TYPE_NAMES: Record<string, string> = { array: "a list", object: "an object", record: "an object" };

/** The end of "it must be", or for an unknown option a whole message. */
export function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.schema instanceof z.ZodNumber) return numberName(issue.schema);
  switch (issue.code) {
    case "unrecognized_keys":
      return unknownOption(issue.keys[0], Object.keys((issue.inst as z.ZodObject).shape));
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
    case "invalid_value":
      return issue.values.map((value) => typeof value === "string" ? `"${value}"` : value).join(" or ");
    case "invalid_union":
      return issue.errors.map(([{ path, message }]) => path.length ? "a list of those" : message).join(
        ", or ",
      );
  }
}

/** Reads what a user typed. It is taken as a number only where the schema refuses it as a text. */
export function textParser<Value>(schema: z.ZodType<Value>): (text: string) => Value {
  return (text) => {
    const isNumber = !schema.safeParse(text).success && text.trim() !== "" && !Number.isNaN(Number(text));
    const { data, error } = schema.safeParse(isNumber ? Number(text) : text, { error: explainIssue });
    if (error) throw new HindcastError(`It must be ${error.issues[0].message}.`);
    return data;
  };
}

/** Never the value itself, which may be a key. */
function typeNameOf(value: unknown): string {
  if (Array.isArray(value)) return "this list";
  return value === null ? "null" : `this ${typeof value}`;
}

type Same<A, B> = [A, B, Required<A>, Required<B>] extends [B, A, Required<B>, Required<A>] ? true : false;
type Differing<A, B> = {
  [Key in keyof A | keyof B]-?: Key extends keyof A & keyof B
    ? Same<A[Key], B[Key]> extends true ? never : Key
    : Key;
}[keyof A | keyof B];
/** JSR forbids inferred public types, so each interface is written by hand. This names where its schema differs. */
type Agreeing<Options, Declared> = [Differing<Options, Declared>] extends [never] ? unknown
  : { differsFromItsInterfaceIn: Differing<Options, Declared> };

/** The options without those that are null. One that is unknown or wrong is an error that names it. */
export function checkOptions<Options extends object, Schema extends z.ZodObject>(
  options: Options,
  schema: Schema & Agreeing<Options, z.output<Schema>>,
): Options {
  // `paths.map(loadTrajectory)` passes an index here.
  const given: unknown = typeof options === "number" ? {} : options ?? {};
  if (!isObject(given)) throw new HindcastError(`The options must be an object, not ${typeNameOf(given)}.`);
  const set = withoutUnset(given);
  // Compiling a schema would take longer than the one check that most get.
  const { error } = schema.safeParse(set, { error: explainIssue, reportInput: true, jitless: true });
  // Not the parsed copy: motifs and runs are known by their identity.
  if (!error) return inCall(set, given) as Options;
  const [{ code, path, message, input }] = error.issues;
  const name = path.map(String).join(".");
  if (code === "unrecognized_keys") throw new HindcastError(name ? `In ${name}: ${message}` : message);
  throw new HindcastError(`The option ${name} must be ${message}, not ${typeNameOf(input)}.`);
}

/** Those of a function's options that another function's schema names, to pass on to it. */
export function optionsFor<Schema extends z.ZodObject>(
  { shape }: Schema,
  options: z.output<Schema>,
): z.output<Schema> {
  return inCall(
    Object.fromEntries(Object.entries(options).filter(([name]) => name in shape)),
    options,
  ) as z.output<Schema>;
}
