import { RE2JS } from "re2js";
import * as z from "zod";
import { HindcastError, messageOf } from "../../model/error.ts";
import { severities } from "../../model/severity.ts";
import { readTextIfExists } from "../../store/files.ts";
import type { UserFile } from "../../store/user_files.ts";
import { parseYaml } from "../../store/yaml.ts";
import { differences } from "../contrast/differences.ts";
import { isDeclarative } from "./is_declarative.ts";
import type { DeclarativeMotif } from "./types.ts";

const PATTERN_LIMIT = 2_000;

// YAML reads a bare 404 as a number.
const expression = z.union([z.string(), z.number().transform(String)]).pipe(
  z.string().max(PATTERN_LIMIT).superRefine((source, context) => {
    try {
      RE2JS.compile(source);
    } catch (error) {
      context.addIssue(
        `${messageOf(error)}. Patterns use RE2 syntax, which has no look-around or back-references`,
      );
    }
  }),
);

const stepPattern = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool", "span"]),
  text: expression,
  tool: expression,
  arguments: z.union([expression, z.record(z.string(), expression)]),
  result: expression,
  failed: z.boolean(),
}).partial().refine((pattern) => Object.keys(pattern).length > 0, "needs at least one field");

const sequence = z.preprocess((value) => [value].flat(), z.array(stepPattern));

const bound = z.union([z.number(), z.iso.date()]).optional();
const byName = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value);

const circumstances = z.strictObject({
  record: byName(
    z.union([z.string(), z.number(), z.boolean(), z.strictObject({ above: bound, below: bound })]),
  ),
  source: byName(z.enum(["user", "result", "nowhere"])),
  differs: byName(z.string()),
  exceeds: byName(z.string()),
  confirmed: z.boolean(),
  userSaid: expression,
}).partial();

export const contrast = z.strictObject({
  difference: z.enum(differences),
  tool: z.string().optional(),
  argument: z.string().optional(),
  tasks: byName(z.array(z.string())),
});

const declarativeMotif = z.strictObject({
  name: z.string().optional(),
  description: z.string(),
  severity: z.enum(severities).optional(),
  advice: z.string().optional(),
  match: stepPattern.optional(),
  after: sequence.optional(),
  directlyAfter: sequence.optional(),
  without: stepPattern.optional(),
  atLeast: z.int().positive().optional(),
  when: circumstances.optional(),
  never: stepPattern.optional(),
  unlike: z.array(contrast).optional(),
  ending: z.enum(["provider-error", "time-out", "limit", "crash"]).optional(),
  use: z.string().min(1).optional(),
  expect: stepPattern.optional(),
  question: z.string().min(1).optional(),
}).refine(isDeclarative, "needs a match, a question or both")
  .refine(({ when, match }) => !when || match, "needs a match for its when");

export function readMotifYaml({ path, name, stored }: UserFile): DeclarativeMotif {
  const motif = parseYaml(readTextIfExists(path) ?? "", path, declarativeMotif);
  return { ...motif, name: stored ? name : motif.name ?? name };
}

/** Checks a motif that was given as an object. Other fields may stand beside its own, as a mined one's evidence does. */
export function checkDeclarative(motif: DeclarativeMotif): DeclarativeMotif {
  const own = Object.entries(motif).filter(([key]) => key in declarativeMotif.shape);
  const parsed = declarativeMotif.safeParse(Object.fromEntries(own));
  if (!motif.name) throw new HindcastError("A motif needs a name.");
  if (parsed.success) return { ...parsed.data, name: motif.name };
  const [{ path, message }] = parsed.error.issues;
  throw new HindcastError(`Motif ${motif.name}: ${path.join(".") || "it"}: ${message}.`);
}
