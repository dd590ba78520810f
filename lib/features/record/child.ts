import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, HindcastError, messageOf } from "../../model/error.ts";
import { onStopSignals } from "../common/stop_signals.ts";
import { GroupWitness, onUserSignals } from "./signals.ts";

const LAST_OUTPUT_MS = 1000;
const BY_SIGNAL = 128;
const SIGNAL_LAG_MS = 100;

export interface ChildOptions {
  cwd: string;
  /** Added to this process's environment. */
  env: Record<string, string>;
  /** Takes the child's output in place of this process's streams. The child then has no stdin. */
  onOutput?: (text: string) => void;
}

/** Runs commands that get each stop signal exactly once, while this process lives on to save their runs. */
export class Children implements AsyncDisposable {
  /** The first stop signal that came. */
  stoppedBy?: Deno.Signal;
  #running?: Deno.ChildProcess;
  #witness = new GroupWitness();
  #listening = onStopSignals((signal) => this.#pass(signal));
  #abort = () => this.#stop("SIGTERM");

  /** `signal` stops the commands as SIGTERM to this process would. */
  constructor(private readonly signal?: AbortSignal) {
    if (signal?.aborted) this.#abort();
    signal?.addEventListener("abort", this.#abort);
  }

  /** Gives the exit status, which is 128 plus the signal's number if a signal ended it. */
  async run(command: string | string[], { cwd, env, onOutput }: ChildOptions): Promise<number> {
    if (this.stoppedBy) return BY_SIGNAL + constants.signals[this.stoppedBy as NodeJS.Signals];
    const child = this.#running = spawn(command, {
      cwd,
      env,
      ...(onOutput && { stdin: "null", stdout: "piped", stderr: "piped" }),
    });
    using _passing = onUserSignals((signal) => this.#running?.kill(signal));
    const stopReading = new AbortController();
    const reading = (onOutput ? [child.stdout, child.stderr] : []).map((output) =>
      output.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: (text) => void onOutput!(text) }), stopReading).catch(() => {})
    );
    const { code } = await child.status;
    this.#running = undefined;
    // Ctrl-C can end the child before this process hears of it, and that must not pass for a failure.
    if (code > BY_SIGNAL && !this.stoppedBy) await sleep(SIGNAL_LAG_MS);
    // A server that the command left running would hold its output open for ever.
    const timer = setTimeout(() => stopReading.abort(), LAST_OUTPUT_MS);
    await Promise.all(reading);
    clearTimeout(timer);
    return code;
  }

  async #pass(signal: Deno.Signal): Promise<void> {
    this.stoppedBy ??= signal;
    if (!await this.#witness.sawSignal()) this.#stop(signal);
  }

  #stop(signal: Deno.Signal): void {
    this.stoppedBy ??= signal;
    try {
      this.#running?.kill(signal);
    } catch {
      // It has just ended.
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.signal?.removeEventListener("abort", this.#abort);
    this.#listening[Symbol.dispose]();
    await this.#witness[Symbol.asyncDispose]();
  }
}

/** The program and its arguments. A string is a line for the shell. */
export function wordsOf(command: string | readonly string[]): readonly string[] {
  if (typeof command !== "string") return command;
  return Deno.build.os === "windows"
    ? ["cmd.exe", "/d", "/s", "/c", `"${command}"`]
    : ["/bin/sh", "-c", command];
}

export function cannotStart(program: string, error: unknown): HindcastError {
  const advice = /\s/.test(program) ? " Give the program and each argument separately." : "";
  const isMissing = error instanceof Deno.errors.NotFound || codeOf(error) === "ENOENT";
  return new HindcastError(
    `Cannot start "${program}": ${isMissing ? `no such program.${advice}` : messageOf(error)}`,
  );
}

function spawn(command: string | string[], options: Deno.CommandOptions): Deno.ChildProcess {
  const [program, ...args] = wordsOf(command);
  try {
    return new Deno.Command(program, { ...options, args, windowsRawArguments: typeof command === "string" })
      .spawn();
  } catch (error) {
    throw cannotStart(program, error);
  }
}
