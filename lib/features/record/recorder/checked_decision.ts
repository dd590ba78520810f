import { asObject } from "../../../model/json.ts";
import type { Decision } from "../../../model/trajectory.ts";

function isName(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

/** What can be kept of a decision. A warning never quotes a bad choice, which may well be a model's text. */
export function checkedDecision(
  given: unknown,
  redact: (name: string) => string,
  warn: (message: string) => void,
): Decision | undefined {
  const { name, options, chosen, confidence } = asObject(given);
  if (typeof name !== "string" || !name) return void warn("A decision with no name was left out.");
  if (!Array.isArray(options) || !options.every(isName)) {
    return void warn(`Decision ${redact(name)} was left out: its options are not a list of names.`);
  }
  if (!options.includes(chosen)) {
    return void warn(`Decision ${redact(name)} was left out: what was chosen is not among its options.`);
  }
  const stored = (option: unknown) => redact(String(option));
  const decision: Decision = { name: redact(name), options: options.map(stored), chosen: stored(chosen) };
  if (typeof confidence === "number" && confidence >= 0 && confidence <= 1) decision.confidence = confidence;
  else if (confidence !== undefined && confidence !== null) {
    const value = typeof confidence === "number" ? confidence : `a value of type ${typeof confidence}`;
    warn(`The confidence of decision ${decision.name} was left out: it must be from 0 to 1, not ${value}.`);
  }
  return decision;
}
