import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { constants } from "node:os";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { cannotStart, wordsOf } from "../../record/child.ts";
import type { Command } from "../file/schema.ts";
import { groupsBelow, signalGroup, type Watchdog } from "./process_groups.ts";

/** How long a command has between SIGTERM and SIGKILL, and how long what it left running has. */
const [GRACE_MS, LEFTOVER_GRACE_MS] = [2000, 200];
const LOOK_EVERY_MS = 250;
const BY_SIGNAL = 128;

interface CommandOptions {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  timeout: number;
  /** Output goes to files, since a server that is left running would hold a pipe open. */
  stdout: string;
  stderr?: string;
}

/** The end of a file, as text. */
export function readEnd(path: string, most: number): string {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.allocUnsafe(Math.min(size, most));
    return bytes.toString("utf8", 0, readSync(file, bytes, 0, bytes.length, size - bytes.length));
  } finally {
    closeSync(file);
  }
}

/** The commands of one try. What they leave running, such as a server for the check, lives until the try ends. */
export class TryProcesses implements AsyncDisposable {
  #groups = new Set<number>();

  constructor(private readonly watchdog: Watchdog, private readonly signal: AbortSignal) {}

  /** Gives the exit status, or undefined at the time limit. It throws the signal's reason if that stops it. */
  async run(command: Command, options: CommandOptions): Promise<number | undefined> {
    this.signal.throwIfAborted();
    const { pid, exited } = start(command, options);
    if (pid === undefined) return await exited;
    this.#hold(pid);
    const cut = Promise.withResolvers<undefined>();
    const stop = () => cut.resolve(undefined);
    const timers = [setTimeout(stop, options.timeout), setInterval(() => this.#look(pid), LOOK_EVERY_MS)];
    this.signal.addEventListener("abort", stop);
    try {
      const status = await Promise.race([exited, cut.promise]);
      if (status === undefined) await this.#end(pid, exited);
      this.signal.throwIfAborted();
      return status;
    } finally {
      this.signal.removeEventListener("abort", stop);
      timers.forEach(clearTimeout);
      this.#signalAll(0);
    }
  }

  async #end(pid: number, exited: Promise<unknown>): Promise<void> {
    this.#look(pid);
    this.#signalAll("SIGTERM");
    const timer = setTimeout(() => (this.#look(pid), this.#signalAll("SIGKILL")), GRACE_MS);
    await exited;
    clearTimeout(timer);
  }

  #hold(group: number): void {
    if (this.#groups.has(group)) return;
    this.#groups.add(group);
    this.watchdog.add(group);
  }

  #look(pid: number): void {
    this.#signalAll(0);
    for (const group of groupsBelow(pid)) this.#hold(group);
  }

  /** Forgets each group that is empty, since the system may give its number to another. */
  #signalAll(signal: Parameters<typeof signalGroup>[1]): void {
    for (const group of this.#groups) {
      if (signalGroup(group, signal) || (signal === 0 && process.platform === "win32")) continue;
      this.#groups.delete(group);
      this.watchdog.delete(group);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const group of [...this.#groups]) this.#look(group);
    this.#signalAll("SIGTERM");
    for (const end = Date.now() + LEFTOVER_GRACE_MS; this.#groups.size > 0 && Date.now() < end;) {
      await sleep(5);
      this.#signalAll(0);
    }
    this.#signalAll("SIGKILL");
    for (const group of this.#groups) this.watchdog.delete(group);
  }
}

function start(command: Command, { cwd, env, stdout, stderr }: CommandOptions) {
  const [program, ...args] = wordsOf(command);
  const files = [stdout, stderr].flatMap((path) => path ? openSync(path, "w", 0o600) : []);
  try {
    const child = spawn(program, args, {
      cwd,
      env,
      stdio: ["ignore", files[0], files.at(-1)],
      detached: process.platform !== "win32",
      windowsVerbatimArguments: typeof command === "string",
    });
    const exited = new Promise<number>((resolve, reject) => {
      child.on("exit", (code, signal) => resolve(code ?? BY_SIGNAL + constants.signals[signal!]));
      child.on("error", (error) => reject(cannotStart(program, error)));
    });
    return { pid: child.pid, exited };
  } catch (error) {
    throw cannotStart(program, error);
  } finally {
    for (const file of files) closeSync(file);
  }
}
