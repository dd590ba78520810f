import { codeOf, HindcastError } from "../../../model/error.ts";
import type { Printed } from "./headless.ts";

const TIME_LIMIT_MS = 600_000;

interface ProgramOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
}

/** Runs a program from the PATH to its end, with no shell. */
export async function runProgram(program: string, args: string[], options: ProgramOptions): Promise<Printed> {
  const { cwd, env, input = "" } = options;
  const timeout = AbortSignal.timeout(TIME_LIMIT_MS);
  const signal = AbortSignal.any([timeout, ...options.signal ? [options.signal] : []]);
  const streams = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  try {
    const child = new Deno.Command(program, { args, cwd, env: { ...env, PWD: cwd }, signal, ...streams })
      .spawn();
    // A program that fails at once closes its input, and says why in its output.
    const writing = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ success, stdout, stderr }] = await Promise.all([child.output(), writing]);
    const decoder = new TextDecoder();
    const complaint = timeout.aborted ? "It was stopped after ten minutes." : decoder.decode(stderr);
    return { success, stdout: decoder.decode(stdout), stderr: complaint };
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && !(error instanceof Deno.errors.NotFound)) throw error;
    throw new HindcastError(`The judge needs the program ${program}, which is not on the PATH.`);
  }
}
