import { NEXT_ACTION } from "../../../../motifs/decisions/choices.ts";
import type { Severity } from "../../../model/motif.ts";
import { sum } from "../../../stats/mean.ts";
import { isJudged, type RunProfile } from "../profile.ts";
import type { Baseline } from "../side.ts";
import type { Measure } from "../types.ts";

/** Beyond this many, only the commonest tools and choices are compared: each one costs the others power. */
export const MOST_CHOICES = 150;

/** A number that can be read off each run. */
export interface Quantity {
  type: Measure["type"];
  name: string;
  /** How to call it in a sentence. */
  label: string;
  /** A rate is 0 or 1 for a run, a share lies between them, and a size is compared by its logarithm. */
  form: "rate" | "share" | "count" | "size";
  severity?: Severity;
  /** Undefined where it is not known, or does not apply. */
  of(run: RunProfile): number | undefined;
}

/** Names come from runs, so `constructor` may be one. */
function own<Value>(record: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

const success: Quantity = {
  type: "success",
  name: "success",
  label: "Success",
  form: "rate",
  of: (run) => run.success === undefined ? undefined : Number(run.success),
};

const crashes: Quantity = {
  type: "crashes",
  name: "crashes",
  label: "Runs that crashed",
  form: "rate",
  severity: "error",
  of: ({ crashed }) => crashed ? 1 : 0,
};

const sizes = (["steps", "tokens", "cost", "time"] as const).map((type): Quantity => ({
  type,
  name: type,
  label: `${type[0].toUpperCase()}${type.slice(1)} per run`,
  form: "size",
  of: (run) => {
    const size = run[type];
    return size !== undefined && size > 0 ? Math.log(size) : undefined;
  },
}));

function motifQuantities(runs: RunProfile[], motifs: Baseline["motifs"]): Quantity[] {
  const seen = motifs.filter(({ name }) => runs.some(({ hits }) => own(hits, name)));
  const errors = seen.filter(({ severity }) => severity === "error");
  const mistakes: Quantity = {
    type: "mistakes",
    name: "error-level mistakes",
    label: "Error-level mistakes per run",
    form: "count",
    severity: "error",
    of: ({ hits }) => sum(errors.map(({ name }) => own(hits, name) ?? 0)),
  };
  const rates = seen.map(({ name, severity }): Quantity => ({
    type: "motif",
    name,
    label: `Runs with ${name}`,
    form: "rate",
    severity,
    of: ({ hits }) => own(hits, name) ? 1 : 0,
  }));
  const repeatsOneRate = errors.length === 1 &&
    runs.every(({ hits }) => (own(hits, errors[0].name) ?? 0) <= 1);
  return repeatsOneRate ? rates : [mistakes, ...rates];
}

function share(decision: string, option: string, totals: Map<object, number>): Quantity {
  const isTool = decision === NEXT_ACTION;
  return {
    type: isTool ? "tool" : "choice",
    name: isTool ? option : `${decision}: ${option}`,
    label: `Share of ${option}${isTool ? "" : ` in ${decision}`}`,
    form: "share",
    of({ choices }) {
      const counts = own(choices, decision);
      return counts && (own(counts, option) ?? 0) / (totals.get(counts) ?? 1);
    },
  };
}

function made(name: string): Quantity {
  const label = name === NEXT_ACTION ? "Runs with a reply" : `Runs that decide ${name}`;
  return { type: "decision", name, label, form: "rate", of: ({ choices }) => own(choices, name) ? 1 : 0 };
}

function confidence(name: string): Quantity {
  const label = `Confidence in ${name}`;
  return { type: "confidence", name, label, form: "share", of: (run) => own(run.confidence, name) };
}

/** The quantities of decisions, those that most runs have first. */
function choiceQuantities(runs: RunProfile[]): Quantity[] {
  const found = new Map<string, { quantity: Quantity; runs: number }>();
  const totals = new Map<object, number>();
  const note = (key: string, make: () => Quantity) => {
    found.getOrInsertComputed(key, () => ({ quantity: make(), runs: 0 })).runs++;
  };
  for (const run of runs) {
    for (const [name, counts] of Object.entries(run.choices)) {
      totals.set(counts, sum(Object.values(counts)));
      note(`made\0${name}`, () => made(name));
      for (const option of Object.keys(counts)) {
        note(`share\0${name}\0${option}`, () => share(name, option, totals));
      }
    }
    for (const name of Object.keys(run.confidence)) note(`confidence\0${name}`, () => confidence(name));
  }
  return [...found]
    .filter(([, entry]) => entry.quantity.type !== "decision" || entry.runs < runs.length)
    .sort(([keyA, a], [keyB, b]) => b.runs - a.runs || (keyA < keyB ? -1 : 1))
    .map(([, { quantity }]) => quantity);
}

/** What to measure. It is chosen from all runs, without regard to old or new, so that no test is biased. */
export function quantitiesOf(runs: RunProfile[], motifs: Baseline["motifs"]) {
  const choices = choiceQuantities(runs);
  return {
    quantities: [
      ...runs.some(isJudged) ? [success] : [],
      ...runs.some(({ crashed }) => crashed) ? [crashes] : [],
      ...motifQuantities(runs, motifs),
      ...sizes,
      ...choices.slice(0, MOST_CHOICES),
    ],
    leftOut: Math.max(0, choices.length - MOST_CHOICES),
  };
}
