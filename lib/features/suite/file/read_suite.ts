// From a suite as it was written to one that is ready to run.

import { Buffer } from "node:buffer";
import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { HindcastError } from "../../../model/error.ts";
import { isObject } from "../../../model/json.ts";
import { excerpt, groupDigits } from "../../../model/text.ts";
import { checkDocument, parseYaml, placeOfKey } from "../../../store/yaml.ts";
import { withoutUnset } from "../../common/option_names.ts";
import { type Condition, conditionsOf } from "./conditions.ts";
import { type Command, describeIssue, isText, type SuiteFields, suiteSchema } from "./schema.ts";
import { type PlacedTask, readTaskFile, readUserText } from "./task_file.ts";
import { idOfInput } from "./task_id.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
/** Linux refuses to start a program with a variable of more than 128 KiB. */
const LONGEST_VARIABLE = 128_000;

export interface Task {
  id: string;
  input: string;
  expected?: string;
  /** What every command of its tries gets. */
  env: Record<string, string>;
  conditions: Condition[];
  timeout: number;
}

export interface Variant {
  name: string;
  command: Command;
  env: Record<string, string>;
  model?: string;
  fixes: (string | object)[];
  /** Starts an error about it. */
  place(): string;
}

export interface ReadySuite
  extends Omit<SuiteFields, "tasks" | "variants" | "command" | "check" | "env" | "timeout"> {
  name: string;
  /** Where its tries start. */
  folder: string;
  tasks: Task[];
  variants: Variant[];
}

type Locate = (...keys: (string | number)[]) => string;

function taskOf({ input = "", expected, vars = {}, place, ...own }: PlacedTask, suite: SuiteFields): Task {
  const id = own.id?.trim() ?? idOfInput(input);
  const env: Record<string, string> = { HINDCAST_TASK: id, HINDCAST_INPUT: input };
  for (const [name, value = ""] of Object.entries(vars)) {
    env[`HINDCAST_VAR_${name.toUpperCase().replace(/[^\p{L}\p{N}]+/gu, "_")}`] = value;
  }
  for (const [name, value = ""] of Object.entries({ ...env, HINDCAST_EXPECTED: expected })) {
    const fault = value.includes("\0")
      ? "has a NUL character"
      : Buffer.byteLength(value) > LONGEST_VARIABLE && `is over ${groupDigits(LONGEST_VARIABLE)} bytes`;
    if (fault) {
      throw new HindcastError(
        `${place()}: ${name} ${fault}, which no variable can hold. Give a file's path.`,
      );
    }
  }
  const values = new Map(Object.entries({ ...vars, id, input, expected }));
  const conditions = conditionsOf([...suite.check ?? [], ...own.check ?? []], values, place);
  return {
    id,
    input,
    expected,
    env,
    conditions,
    timeout: own.timeout ?? suite.timeout ?? DEFAULT_TIMEOUT_MS,
  };
}

function variantsOf(suite: SuiteFields, at: Locate): Variant[] {
  return (suite.variants ?? [{ name: "default" }]).map(
    ({ command = suite.command, model, ...own }, index) => {
      const { name = model ?? `variant-${index + 1}`, fix: fixes = [] } = own;
      const place = () => at("variants", index);
      if (!command) throw new HindcastError(`${at("command")}: needs a value, such as: python agent.py`);
      const env = { ...suite.env, ...own.env, HINDCAST_VARIANT: name, ...model && { HINDCAST_MODEL: model } };
      return { name, command, env, model, fixes, place };
    },
  );
}

function refuseTwins(names: string[], places: { place(): string }[], noun: string): void {
  const seen = new Set<string>();
  for (const [at, name] of names.entries()) {
    if (seen.has(name)) {
      throw new HindcastError(`${places[at].place()}: an earlier ${noun} "${excerpt(name, 60)}" too.`);
    }
    seen.add(name);
  }
}

function fieldsOf(source: unknown, cwd: string): { fields: SuiteFields; at: Locate } {
  if (isObject(source)) {
    const at: Locate = (...keys) => `The suite: ${keys.join(".")}`;
    return {
      fields: checkDocument(withoutUnset(source), suiteSchema, (keys) => at(...keys), describeIssue),
      at,
    };
  }
  if (typeof source !== "string") {
    throw new HindcastError("A suite is the path of a YAML file, or an object.");
  }
  const text = readUserText(source, cwd);
  const fields = parseYaml(text, source, suiteSchema, describeIssue, isText);
  return { fields, at: (...keys) => placeOfKey(text, source, keys) };
}

export async function readSuite(source: unknown, cwd = "."): Promise<ReadySuite> {
  const { fields, at } = fieldsOf(source, cwd);
  const path = typeof source === "string" ? source : "suite";
  const variants = variantsOf(fields, at);
  const { tasks: given, command: _command, check: _check, env: _env, timeout: _timeout, ...settings } =
    fields;
  if (!given) throw new HindcastError(`${at("tasks")}: needs a list, or the path of a CSV or JSONL file.`);
  const placed: PlacedTask[] = typeof given === "string"
    ? await readTaskFile(isAbsolute(given) ? given : join(dirname(path), given), cwd)
    : given.map((task, index) => ({ ...task, place: () => at("tasks", index) }));
  const tasks = placed.map((task) => taskOf(task, fields));
  refuseTwins(tasks.map(({ id }) => id), placed, "task has the id");
  refuseTwins(variants.map(({ name }) => name), variants, "variant is named");
  return { name: parse(path).name, ...settings, folder: resolve(cwd, dirname(path)), tasks, variants };
}
