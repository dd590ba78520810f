import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { basename, dirname } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { HindcastError } from "../../model/error.ts";
import { asObject, parseIfJson } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { UserFile } from "../../store/user_files.ts";
import { hostUrl, type Question, RUN_SLOTS, type RunUpdate } from "./host.ts";

const START_LIMIT_MS = 10_000;
const DEFAULT_LIMIT_MS = 5_000;
/** A large run earns more time: a second for each megabyte or so. */
const CHARACTERS_PER_MS = 1_000;
const HEAP_LIMIT_MB = 2048;
const OUTPUT_LIMIT_BYTES = 256 * 2 ** 20;
const LOG_LINE_LIMIT = 200;
/** Code that hangs or crashes this often is not started again, or a large scan would never end. */
const MAX_DEATHS = 2;

/** Options of code that is loaded from a file. */
export interface IsolationOptions {
  /** The milliseconds that the code gets for one run or request. Defaults to 5,000, and more for a large run. */
  timeLimit?: number;
  /** Receives the first 200 lines that the code prints on each core. */
  onLog?: (line: string) => void;
}

/** A caller who gives a `signal` goes on after a Ctrl-C. */
export type SandboxOptions = IsolationOptions & { signal?: AbortSignal };

/** The child may fetch nothing, and a project that vendors its packages has left a remote host out of Deno's cache. */
function cacheHost(): void {
  const env = { ...process.env, DENO_NO_PACKAGE_JSON: "1" };
  spawnSync(Deno.execPath(), ["cache", "--no-config", "--no-lock", hostUrl], { env, stdio: "ignore" });
}

function startHost(
  { path, folder }: UserFile,
  marker: string,
  outlivesCtrlC: boolean,
): ChildProcessWithoutNullStreams {
  const isRemote = !hostUrl.startsWith("file:");
  if (isRemote) cacheHost();
  return spawn(Deno.execPath(), [
    "run",
    "--quiet",
    "--no-prompt",
    "--no-config",
    "--no-lock",
    "--no-npm",
    isRemote ? "--cached-only" : "--no-remote",
    `--allow-read=./${folder ? "" : basename(path).replaceAll(",", ",,")}`,
    `--v8-flags=--max-old-space-size=${HEAP_LIMIT_MB}`,
    hostUrl,
    marker,
  ], {
    cwd: dirname(path),
    env: { ...process.env, NO_COLOR: "1", DENO_NO_PACKAGE_JSON: "1", DENO_NO_UPDATE_CHECK: "1" },
    detached: outlivesCtrlC && process.platform !== "win32",
  });
}

/** Deno's advice to add a flag does not apply: the permissions are the point. */
function explain(message: string): string {
  return excerpt(stripVTControlCharacters(message), 400).replace(
    /,? (run again with the --allow-\w+ flag|but --no-(remote|npm) is specified)\.?/,
    ". Code from a file has no network, environment, packages or write access, and reads only its own folder",
  );
}

/** A user's file in a child Deno process with no permission but to read itself or its folder. */
export class Sandbox implements AsyncDisposable {
  #file: UserFile;
  #kind: "motif" | "fix";
  #options: SandboxOptions;
  #marker = crypto.randomUUID();
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<unknown> = Promise.resolve();
  #queue: Promise<unknown> = Promise.resolve();
  #settle: (reply: unknown) => void = () => {};
  #sent: { run: Trajectory; steps: number; tools: Trajectory["tools"] }[] = [];
  #nextSlot = 0;
  #deaths = 0;
  #logged = 0;
  #bytes = 0;
  #kill = () => void this.#child?.kill("SIGKILL");

  constructor(file: UserFile, kind: "motif" | "fix", options: SandboxOptions) {
    this.#file = file;
    this.#kind = kind;
    this.#options = options;
  }

  /** Loads the file, and gives what it says of itself. */
  start(): Promise<unknown> {
    // A parent that goes on after a Ctrl-C, as one with a live agent does, still needs answers. One that dies of
    // it cannot end a child that is in a busy loop, so that child must get the Ctrl-C too.
    const outlivesCtrlC = this.#kind === "fix" || this.#options.signal !== undefined;
    const child = this.#child = startHost(this.#file, this.#marker, outlivesCtrlC);
    this.#sent = [];
    this.#nextSlot = 0;
    // A busy loop never notices that its input has ended.
    globalThis.addEventListener("unload", this.#kill);
    this.#closed = new Promise((resolve) => child.on("close", resolve).on("error", resolve)).then(() => {
      globalThis.removeEventListener("unload", this.#kill);
      this.#settle({ error: "Its process ended.", fatal: true });
    });
    child.stdin.on("error", () => {});
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => this.#read(line));
      input.on("data", ({ length }) => (this.#bytes += length) > OUTPUT_LIMIT_BYTES && this.#kill());
    }
    const question = { ask: this.#kind, url: pathToFileURL(this.#file.path).href, name: this.#file.name };
    return this.#exchange(JSON.stringify({ question }), START_LIMIT_MS);
  }

  /** Questions are answered one at a time. The answer comes from untrusted code, and must be checked. */
  ask(question: Question, run?: Trajectory): Promise<unknown> {
    const answer = this.#queue.then(async () => {
      if (this.#deaths >= MAX_DEATHS) {
        throw new HindcastError(`Not run: it hung or crashed ${MAX_DEATHS} times.`);
      }
      if (!this.#child) await this.start();
      const line = JSON.stringify({ question, update: run && this.#updateFor(run) });
      return this.#exchange(
        line,
        this.#options.timeLimit ?? DEFAULT_LIMIT_MS + line.length / CHARACTERS_PER_MS,
      );
    });
    this.#queue = answer.catch(() => {});
    return answer;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#kill();
    await this.#closed;
    this.#child = undefined;
  }

  #updateFor(run: Trajectory): RunUpdate {
    const known = this.#sent.findIndex((sent) => sent.run === run);
    const slot = known >= 0 ? known : this.#nextSlot++ % RUN_SLOTS;
    const from = known >= 0 ? this.#sent[slot].steps : 0;
    const { steps, tools, ...fields } = run;
    const hasTools = from > 0 && this.#sent[slot].tools === tools;
    this.#sent[slot] = { run, steps: steps.length, tools };
    return { slot, from, run: { ...fields, steps: steps.slice(from), tools: hasTools ? undefined : tools } };
  }

  #read(line: string): void {
    if (line.startsWith(this.#marker)) this.#settle(parseIfJson(line.slice(this.#marker.length)));
    else if (line && this.#logged++ < LOG_LINE_LIMIT) {
      this.#options.onLog?.(`${this.#file.name}: ${excerpt(line, 1000)}`);
    }
  }

  async #exchange(line: string, limit: number): Promise<unknown> {
    const { promise, resolve } = Promise.withResolvers();
    this.#settle = resolve;
    this.#bytes = 0;
    const error = `It was stopped at its time limit of ${Number((limit / 1000).toFixed(1))} s.`;
    const timer = setTimeout(resolve, limit, { error, fatal: true });
    this.#child?.stdin.write(`${line}\n`);
    const reply = asObject(await promise);
    clearTimeout(timer);
    if (reply.fatal) {
      this.#deaths++;
      await this[Symbol.asyncDispose]();
    }
    if ("error" in reply) throw new HindcastError(explain(String(reply.error)));
    return reply.value;
  }
}
