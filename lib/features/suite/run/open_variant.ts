import process from "node:process";
import * as z from "zod";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import type { FixSource } from "../../../fix/open_fix.ts";
import { simpleFix } from "../../../fix/simple_fix.ts";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { createRedactor, type Redactor } from "../../../redact/redact.ts";
import { checkOptions } from "../../common/options.ts";
import { planCapture } from "../../record/capture_plan.ts";
import { wordsOf } from "../../record/child.ts";
import { closeFixes, openLiveFixes } from "../../record/live/open_fixes.ts";
import type { CapturePlan } from "../../record/start_capture.ts";
import { simpleEdits } from "../../replay/fix_options.ts";
import type { ReadySuite, Variant } from "../file/read_suite.ts";

/** A variant that is ready for its tries. */
export interface OpenVariant extends AsyncDisposable {
  name: string;
  command: Variant["command"];
  /** The whole environment of its commands, but for what each try adds. */
  env: Record<string, string | undefined>;
  plan: CapturePlan;
  redact: Redactor;
  fixes: FixRunner[];
  /** The names of the fixes that have changed a call. */
  applied: Set<string>;
}

interface VariantOptions {
  cwd?: string;
  env?: Record<string, string>;
  fix?: FixSource | readonly FixSource[];
  onNote(message: string): void;
}

const editsSchema = z.strictObject(simpleEdits);

/** A fix has a name. A map without one holds edits, as the flags of `run` give them. */
function fixOf(given: string | object): FixSource {
  if (typeof given === "string" || "name" in given) return given as FixSource;
  const { dropTool } = given as { dropTool?: unknown };
  const edits = { ...given, dropTool: typeof dropTool === "string" ? [dropTool] : dropTool };
  const fix = simpleFix(checkOptions(edits as z.output<typeof editsSchema>, editsSchema));
  if (!fix) throw new HindcastError("It changes nothing.");
  return fix;
}

async function ownFixes({ fixes, model, place }: Variant, cwd: string, onNote: (line: string) => void) {
  try {
    const ofModel = model ? [{ name: model, model }] : [];
    return await openLiveFixes({ fixes: [...ofModel, ...fixes.map(fixOf)], cwd }, onNote);
  } catch (error) {
    throw new HindcastError(`${place()}.fix: ${messageOf(error)}`);
  }
}

export async function openVariant(
  variant: Variant,
  suite: ReadySuite,
  options: VariantOptions,
): Promise<OpenVariant> {
  const { name, command } = variant;
  const { cwd, fix, onNote } = options;
  const { endpoints, intercept, folder } = suite;
  const env = { ...options.env, ...variant.env };
  const words = typeof command === "string" ? command.trim().split(/\s+/) : command;
  const plan = await planCapture({ cwd, env, endpoints, intercept, onNote }, words, folder);
  const fixes = await ownFixes(variant, folder, onNote);
  await using stack = new AsyncDisposableStack();
  stack.defer(() => closeFixes(fixes));
  fixes.push(...await openLiveFixes({ fixes: fix, cwd }, onNote));
  const held = stack.move();
  return {
    name,
    command,
    env: { ...process.env, ...env, PWD: folder },
    plan: { ...plan, details: { command: [...wordsOf(command)] }, onCall() {} },
    redact: createRedactor(plan.secrets()),
    fixes,
    applied: new Set(),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
