import * as z from "zod";
import { oneLine, Sandbox, type SandboxOptions } from "../isolate/sandbox.ts";
import { messageOf } from "../model/error.ts";
import { citationOf } from "../model/run_name.ts";
import { severities } from "../model/severity.ts";
import type { UserFile } from "../store/user_files.ts";
import type { Detector } from "./detector.ts";
import { hostUrl } from "./host.ts";

const motifInfo = z.object({
  name: oneLine,
  description: oneLine,
  severity: z.enum(severities),
  advice: oneLine.optional(),
});
const findings = z.object({
  hits: z.array(
    z.object({ step: z.int().nonnegative(), note: oneLine, cost: z.number().positive().optional() }),
  ),
  errors: z.array(z.object({ step: z.int().nonnegative(), message: oneLine })),
});
const score = z.object({ mistake: z.boolean(), expected: z.boolean().optional() });

export async function isolatedDetector(file: UserFile, options: SandboxOptions): Promise<Detector> {
  const sandbox = new Sandbox(file, hostUrl, options, options.signal !== undefined);
  const info = await sandbox.load(motifInfo);
  return {
    info,
    async scan(run) {
      const from = { ...citationOf(run), motif: info.name };
      try {
        const { hits, errors } = await sandbox.call("scan", findings, run);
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
    score: (run, index, sample) => sandbox.call("score", score, run, index, sample),
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}
