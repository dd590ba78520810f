// Sorting, filtering and grouping runs by the names of their fields.

import { MILLISECONDS_IN } from "../model/duration.ts";
import { HindcastError } from "../model/error.ts";
import { totalTokens } from "../model/summary.ts";
import type { Member } from "./member.ts";

interface Field {
  number?(run: Member): number | undefined;
  units?: Record<string, number>;
  /** The first is the one to sort and group by. */
  texts?(run: Member): (string | undefined)[];
}

const COUNTS = { "": 1, k: 1e3, m: 1e6, b: 1e9 };

const fields: Record<string, Field> = {
  start: { number: (run) => run.own("start") },
  steps: { number: (run) => run.own("steps"), units: COUNTS },
  calls: { number: (run) => run.own("toolCalls"), units: COUNTS },
  tokens: { number: (run) => totalTokens(run.own("usage")), units: COUNTS },
  cost: { number: (run) => run.own("cost"), units: { "": 1 } },
  duration: {
    number: (run) => run.own("duration"),
    units: { "": MILLISECONDS_IN.s, ...MILLISECONDS_IN },
  },
  errors: { number: (run) => run.own("errors"), units: COUNTS },
  reward: { number: (run) => run.outcome?.reward, units: { "": 1 } },
  outcome: { texts: ({ outcome }) => [outcome ? outcome.success ? "pass" : "fail" : "unknown"] },
  task: { texts: (run) => [run.own("task"), run.own("longTask"), run.taskId] },
  id: { texts: (run) => [run.id, run.own("id")] },
  name: { texts: (run) => [run.own("name")] },
  model: { texts: (run) => [run.own("metadata")?.model?.toString(), ...run.own("models")] },
  replayed: { texts: (run) => [run.own("replayed") ?? "no"] },
  format: { texts: (run) => [run.own("format")] },
  source: { texts: (run) => [run.source] },
};

export const runFields: string[] = Object.keys(fields);

function metadataField(name: string): Field {
  const valueOf = (run: Member) =>
    Object.hasOwn(run.own("metadata") ?? {}, name) ? run.own("metadata")![name] : undefined;
  return {
    number: (run) => Number.isNaN(Number(valueOf(run))) ? undefined : Number(valueOf(run)),
    units: COUNTS,
    texts: (run) => name === "tags" ? valueOf(run)?.toString().split(",") ?? [] : [valueOf(run)?.toString()],
  };
}

/** A name that no run has is far more often a typo than a question. Part of a stream cannot show that. */
function fieldNamed(name: string, runs?: Member[]): Field {
  if (Object.hasOwn(fields, name.toLowerCase())) return fields[name.toLowerCase()];
  const key = name.replace(/^metadata\./, "");
  if (!runs?.length || runs.some((run) => Object.hasOwn(run.own("metadata") ?? {}, key))) {
    return metadataField(key);
  }
  const known = new Set([
    ...runFields,
    "motif",
    ...runs.flatMap((run) => Object.keys(run.own("metadata") ?? {})),
  ]);
  throw new HindcastError(`Runs have no field "${name}". Use one of: ${[...known].slice(0, 60).join(", ")}.`);
}

/** Numbers go from the largest down and texts from A to Z. Runs with no value come last either way. */
export function sorted(runs: Member[], by: string, reverse = false): Member[] {
  const { number, texts } = fieldNamed(by, runs);
  const isNumeric = number !== undefined && (!texts || runs.some((run) => number(run) !== undefined));
  const keyOf = isNumeric ? number : (run: Member) => texts!(run).find(Boolean)?.toLowerCase();
  const direction = isNumeric === reverse ? 1 : -1;
  const keys = runs.map<string | number | undefined>(keyOf);
  const places = [...runs.keys()];
  return places.filter((place) => keys[place] !== undefined)
    .sort((a, b) => keys[a] === keys[b] ? 0 : keys[a]! < keys[b]! ? -direction : direction)
    .concat(places.filter((place) => keys[place] === undefined)).map((place) => runs[place]);
}

/** A run's value of a field, as text. */
export function valueBy(name: string, runs: Member[]): (run: Member) => string | undefined {
  const { number, texts } = fieldNamed(name, runs);
  if (name === "task") return (run) => run.taskId || run.own("task");
  if (name === "tags") return (run) => texts!(run).join(",") || undefined;
  return (run) => texts ? texts(run).find(Boolean) : number!(run)?.toString();
}

const comparisons: Record<string, (value: number, bound: number) => boolean> = {
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  "=": (value, bound) => value === bound,
  "!=": (value, bound) => value !== bound,
};

/** Such as `cost>1`, `duration>=10m`, `outcome=fail`, `task~login` or `agent=support`. */
export interface Condition {
  name: string;
  operator: string;
  value: string;
}

export function refusal({ name, operator, value }: Condition, why: string): HindcastError {
  return new HindcastError(`Cannot filter by "${name}${operator}${value}": ${why}.`);
}

export function parseCondition(text: string): Condition {
  const [, name, operator, rest] = text.trim().match(/^([\p{L}\p{N}_./:-]+) *([<>!]=|[<>=~])=?(.*)$/su) ?? [];
  if (name && /\s(and|or|&&)\s+[\w.]+\s*[<>!=~]/i.test(rest)) {
    throw refusal(
      { name, operator, value: rest },
      'give each condition its own --where, or for "or" use sql',
    );
  }
  if (name) return { name, operator, value: rest.trim() };
  const advice = "write a field, a comparison and a value, as in 'cost>1' or 'task~login', in quotes";
  throw refusal({ name: text, operator: "", value: "" }, advice);
}

export function testOf(condition: Condition, runs?: Member[]): (run: Member) => boolean {
  const { name, operator } = condition;
  const field = fieldNamed(name, runs);
  const { number, texts, units } = field;
  const wanted = condition.value.toLowerCase();
  if (texts && ["=", "!=", "~"].includes(operator)) {
    if (field === fields.outcome && !["pass", "fail", "unknown"].includes(wanted)) {
      throw refusal(condition, "an outcome is pass, fail or unknown");
    }
    const fits = (text?: string) =>
      operator === "~" ? text?.toLowerCase().includes(wanted) : text?.toLowerCase() === wanted;
    return (run) => texts(run).some(fits) !== (operator === "!=");
  }
  if (!number) throw refusal(condition, `${name} is text, so use =, != or ~ (contains)`);
  if (!units) throw refusal(condition, "use --since for times");
  const [, amount, unit = ""] = wanted.match(/^\$?(-?(?:\d+(?:\.\d*)?|\.\d+)) *([a-z]*)$/) ?? [];
  const bound = Number(amount) * units[unit];
  if (Number.isNaN(bound) || operator === "~") {
    throw refusal(condition, `${name} is a number, as in '${name}>10'`);
  }
  return (run) => {
    const value = number(run);
    return value !== undefined && comparisons[operator](value, bound);
  };
}
