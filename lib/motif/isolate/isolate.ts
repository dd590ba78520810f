import * as z from "zod";
import { HindcastError, messageOf } from "../../model/error.ts";
import { severities } from "../../model/severity.ts";
import { excerpt } from "../../model/text.ts";
import type { UserFile } from "../../store/user_files.ts";
import type { Detector } from "../detector.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import { Sandbox, type SandboxOptions } from "./sandbox.ts";

const line = z.string().transform((text) => excerpt(text, 1000));

const motifInfo = z.object({
  name: line,
  description: line,
  severity: z.enum(severities),
  advice: line.optional(),
});
const findings = z.object({
  hits: z.array(z.object({ step: z.int().nonnegative(), note: line })),
  errors: z.array(z.object({ step: z.int().nonnegative(), message: line })),
});
const score = z.object({ mistake: z.boolean(), expected: z.boolean().optional() });

const fixInfo = z.object({
  name: line,
  hint: z.string().optional(),
  model: z.string().optional(),
  conditional: z.boolean(),
  rewrites: z.boolean(),
});
const rewritten = z.object({
  system: z.string(),
  tools: z.array(z.looseObject({ name: z.string(), description: z.string().optional() })),
  messages: z.array(z.string()),
}).partial();

function checked<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const parsed = schema.safeParse(answer);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new HindcastError(`Its answer is malformed at ${path.join(".") || "the top"}: ${message}.`);
}

async function started<Info extends { name: string }>(
  sandbox: Sandbox,
  file: UserFile,
  schema: z.ZodType<Info>,
): Promise<Info> {
  try {
    const info = checked(schema, await sandbox.start());
    return file.stored ? { ...info, name: file.name } : info;
  } catch (error) {
    await sandbox[Symbol.asyncDispose]();
    throw new HindcastError(`${file.path} did not load: ${messageOf(error)}`);
  }
}

export async function isolatedDetector(file: UserFile, options: SandboxOptions): Promise<Detector> {
  const sandbox = new Sandbox(file, "motif", options);
  const info = await started(sandbox, file, motifInfo);
  return {
    info,
    async scan(run) {
      const from = { trajectory: run.id, motif: info.name };
      try {
        const { hits, errors } = checked(findings, await sandbox.ask({ ask: "scan" }, run));
        if (hits.some(({ step }) => step >= run.steps.length)) {
          throw new Error("It named a step that the run lacks.");
        }
        return {
          hits: hits.map((hit) => ({ ...from, severity: info.severity, ...hit })),
          errors: errors.map((error) => ({ ...from, ...error })),
        };
      } catch (error) {
        return { hits: [], errors: [{ ...from, message: messageOf(error) }] };
      }
    },
    score: async (run, index, sample) =>
      checked(score, await sandbox.ask({ ask: "score", index, sample }, run)),
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}

export async function isolatedFixRunner(file: UserFile, options: SandboxOptions): Promise<FixRunner> {
  const sandbox = new Sandbox(file, "fix", options);
  const info = await started(sandbox, file, fixInfo);
  return {
    info,
    holds: async (run, { index, thread, changed }) =>
      !info.conditional ||
      checked(z.boolean(), await sandbox.ask({ ask: "holds", place: { index, thread, changed } }, run)),
    rewrite: async (parts) =>
      info.rewrites ? checked(rewritten, await sandbox.ask({ ask: "rewrite", parts })) : {},
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}
