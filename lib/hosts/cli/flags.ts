// From zod schemas to Commander's arguments and options.

import { Argument, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { type Flag, flags, textParser } from "../../features/common/options.ts";
import { messageOf } from "../../model/error.ts";

/** A flag, and where its value goes: an option, or a field of one such as `thresholds`. */
export interface BoundFlag {
  option: Option;
  name: string;
  group?: string;
  parent?: string;
}

function unwrapped(schema: z.ZodType): z.ZodType {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault
    ? schema.unwrap() as z.ZodType
    : schema;
}

/** Commander adds the flag or argument that an error of its own class is about. */
function withCommanderErrors(parse: NonNullable<Flag["parse"]>): NonNullable<Flag["parse"]> {
  return (text, earlier) => {
    try {
      return parse(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export function argumentOf([name, schema]: [string, z.ZodType]): Argument {
  const inner = unwrapped(schema);
  const label = inner instanceof z.ZodArray ? `${name}...` : name;
  const argument = new Argument(inner === schema ? `<${label}>` : `[${label}]`, inner.description);
  if (schema instanceof z.ZodDefault) argument.default(schema.def.defaultValue, `${schema.def.defaultValue}`);
  return argument.variadic ? argument : argument.argParser(withCommanderErrors(textParser(inner)));
}

function optionOf(name: string, schema: z.ZodType): Option | undefined {
  const flag = flags.get(schema);
  if (!flag) return undefined;
  const { usage, parse = textParser(schema), repeats, env, group } = flag;
  const long = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  const spelling = usage.startsWith("-") ? usage : `${long} ${usage}`.trim();
  const option = new Option(spelling, `${schema.description}${repeats ? "; repeatable" : ""}`);
  if (env) option.env(env);
  if (group) option.helpGroup(`${group}:`);
  const inner = unwrapped(schema);
  if (inner instanceof z.ZodEnum) return option.choices(inner.options.map(String));
  if (option.isBoolean() || option.negate || option.variadic) return option;
  return option.argParser(withCommanderErrors(parse));
}

/** The flags of some options. One that has none of its own, but is an object, gives those of its fields. */
export function flagsOf(shape: Record<string, z.ZodType>, parent?: string): BoundFlag[] {
  return Object.entries(shape).flatMap(([name, schema]) => {
    const [option, inner] = [optionOf(name, schema), unwrapped(schema)];
    if (option) return [{ option, name, parent, group: flags.get(schema)?.group }];
    return inner instanceof z.ZodObject ? flagsOf(inner.shape, name) : [];
  });
}

/** What was given for some flags, by the names of their options. `parsed` is by the names of the flags. */
export function valuesOf(bound: BoundFlag[], parsed: Record<string, unknown>): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const { option, name, parent } of bound) {
    const value = parsed[option.attributeName()];
    // Commander makes the value of a flag such as --no-text true when it is not given.
    if (value === undefined || (option.negate && value === true)) continue;
    values[parent ?? name] = parent ? { ...values[parent] as object, [name]: value } : value;
  }
  return values;
}
