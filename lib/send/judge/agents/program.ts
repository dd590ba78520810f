import { codeOf, HindcastError } from "../../../model/error.ts";
import { LONGEST_TIMER_MS } from "../../limited_fetch.ts";
import type { Printed } from "./headless.ts";

/** An agent prints only when it is done, so it gets longer than a silent model does. */
const DEFAULT_SECONDS = 600;

interface ProgramOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
  seconds?: number;
}

/** Runs a program from the PATH to its end, with no shell. */
export async function runProgram(program: string, args: string[], options: ProgramOptions): Promise<Printed> {
  const { cwd, env, input = "", seconds = DEFAULT_SECONDS } = options;
  const timeout = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS));
  const signal = AbortSignal.any([timeout, ...options.signal ? [options.signal] : []]);
  const streams = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  try {
    const child = new Deno.Command(program, { args, cwd, env: { ...env, PWD: cwd }, signal, ...streams })
      .spawn();
    // A program that fails at once closes its input, and says why in its output.
    const writing = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ success, stdout, stderr }] = await Promise.all([child.output(), writing]);
    const decoder = new TextDecoder();
    const complaint = timeout.aborted ? `It was stopped after ${seconds} s.` : decoder.decode(stderr);
    return { success, stdout: decoder.decode(stdout), stderr: complaint };
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && !(error instanceof Deno.errors.NotFound)) throw error;
    throw new HindcastError(`The judge needs the program ${program}, which is not on the PATH.`);
  }
}
