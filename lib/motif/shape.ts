import { checkFields } from "../isolate/checks.ts";
import { HindcastError } from "../model/error.ts";
import type { Motif, Severity } from "../model/motif.ts";
import { severities } from "../model/severity.ts";

export function checkMotif(value: unknown): Motif {
  const types = {
    description: "string",
    advice: "string",
    detect: "function",
    expect: "function",
    end: "function",
  };
  const { name, detect, severity = "warning" } = checkFields(value, "motif", types);
  if (!detect) throw new HindcastError(`Motif ${name} needs a detect function.`);
  if (!severities.includes(String(severity) as Severity)) {
    throw new HindcastError(`The severity of motif ${name} must be error, warning or note, not ${severity}.`);
  }
  return value as Motif;
}
