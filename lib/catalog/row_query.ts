// Sorting and filtering the rows of a list by the names of its columns.

import { HindcastError } from "../model/error.ts";
import type { RunRow } from "../model/listing.ts";
import { totalTokens } from "../model/summary.ts";

/** What a list of runs can be sorted and filtered by. */
export type RunField =
  | "start"
  | "steps"
  | "calls"
  | "tokens"
  | "cost"
  | "duration"
  | "errors"
  | "reward"
  | "outcome"
  | "task"
  | "id"
  | "model"
  | "format";

type Field =
  | { number: (row: RunRow) => number | undefined; units?: Record<string, number> }
  | { texts: (row: RunRow) => (string | undefined)[] };

const COUNTS = { "": 1, k: 1e3, m: 1e6, b: 1e9 };

const fields: Record<RunField, Field> = {
  start: { number: (row) => row.start },
  steps: { number: (row) => row.steps, units: COUNTS },
  calls: { number: (row) => row.toolCalls, units: COUNTS },
  tokens: { number: (row) => totalTokens(row.usage), units: COUNTS },
  cost: { number: (row) => row.cost, units: { "": 1 } },
  duration: { number: (row) => row.duration, units: { "": 1e3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 } },
  errors: { number: (row) => row.errors, units: COUNTS },
  reward: { number: (row) => row.outcome?.reward, units: { "": 1 } },
  outcome: { texts: ({ outcome }) => [outcome ? outcome.success ? "pass" : "fail" : "unknown"] },
  task: { texts: (row) => [row.task, row.taskId] },
  id: { texts: (row) => [row.id] },
  model: { texts: (row) => row.models },
  format: { texts: (row) => [row.format] },
};

export const runFields = Object.keys(fields) as RunField[];

function fieldNamed(name: string): Field {
  if (Object.hasOwn(fields, name)) return fields[name as RunField];
  throw new HindcastError(`Runs have no field "${name}". Use one of: ${runFields.join(", ")}.`);
}

/** Numbers go from the largest down and texts from A to Z. Rows with no value come last either way. */
export function rowOrder(by: string, reverse = false): (a: RunRow, b: RunRow) => number {
  const field = fieldNamed(by);
  const keyOf = "number" in field
    ? field.number
    : (row: RunRow) => field.texts(row).find(Boolean)?.toLowerCase();
  const direction = ("number" in field) === reverse ? 1 : -1;
  return (a, b) => {
    const [first, second] = [keyOf(a), keyOf(b)];
    if (first === undefined || second === undefined) {
      return Number(first === undefined) - Number(second === undefined);
    }
    return first === second ? 0 : first < second ? -direction : direction;
  };
}

const comparisons: Record<string, (value: number, bound: number) => boolean> = {
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  "=": (value, bound) => value === bound,
  "!=": (value, bound) => value !== bound,
};

/** A test from a condition such as `cost>1`, `duration>=10m`, `outcome=fail` or `task~login`. */
export function rowTest(condition: string): (row: RunRow) => boolean {
  const refuse = (why: string) => new HindcastError(`Cannot filter by "${condition}": ${why}.`);
  const [, name, operator, rest] = condition.trim().match(/^(\w+) *([<>!]=|[<>=~])=?(.*)$/s) ?? [];
  if (!name) {
    throw refuse("write a field, a comparison and a value, as in 'cost>1' or 'task~login', in quotes");
  }
  const field = fieldNamed(name.toLowerCase());
  const wanted = rest.trim().toLowerCase();
  if ("texts" in field) {
    if (!["=", "!=", "~"].includes(operator)) throw refuse(`${name} is text, so use =, != or ~ (contains)`);
    if (field === fields.outcome && !["pass", "fail", "unknown"].includes(wanted)) {
      throw refuse("an outcome is pass, fail or unknown");
    }
    const fits = (text = "") =>
      operator === "~" ? text.toLowerCase().includes(wanted) : text.toLowerCase() === wanted;
    return (row) => field.texts(row).some(fits) !== (operator === "!=");
  }
  if (!field.units) throw refuse("use --since for times");
  const [, amount, unit = ""] = wanted.match(/^\$?(-?(?:\d+(?:\.\d*)?|\.\d+)) *([a-z]*)$/) ?? [];
  const bound = Number(amount) * field.units[unit];
  if (Number.isNaN(bound) || operator === "~") throw refuse(`${name} is a number, as in '${name}>10'`);
  return (row) => {
    const value = field.number(row);
    return value !== undefined && comparisons[operator](value, bound);
  };
}
