import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { basename, dirname, extname } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { HindcastError, messageOf } from "../model/error.ts";
import { asObject, parseIfJson } from "../model/json.ts";
import { PACKAGE_NAME } from "../model/release.ts";
import { excerpt } from "../model/text.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { denoCommand } from "../store/places.ts";
import type { UserFile } from "../store/user_files.ts";
import { type HostRequest, RUN_SLOTS, type RunUpdate } from "./serve.ts";
import { MEMORY_LIMIT_MB } from "./watchdog.ts";

const START_LIMIT_MS = 10_000;
const DEFAULT_LIMIT_MS = 5_000;
/** A large run gets more time: a second for each megabyte or so. */
const CHARACTERS_PER_MS = 1_000;
const OUTPUT_LIMIT_BYTES = 256 * 2 ** 20;
const LOG_LINE_LIMIT = 200;
/** Code that hangs or crashes this often is not started again, or a large scan would never end. */
const MAX_CRASHES = 2;

/** Options of code that is loaded from a file. */
export interface IsolationOptions {
  /** The milliseconds that the code gets for one run or request. Defaults to 5,000, and more for a large run. */
  timeLimit?: number;
  /** Receives the first 200 lines that the code prints on each core. */
  onLog?: (line: string) => void;
}

/** A caller who gives a `signal` goes on after a Ctrl-C. */
export type SandboxOptions = IsolationOptions & { signal?: AbortSignal };

/** Text from the user's code that will be shown. */
export const oneLine = z.string().transform((text) => excerpt(text, 1000));

/** The child has no network, and in a project that vendors its packages the host is not yet in Deno's cache. */
function cacheHost(hostUrl: string): void {
  const env = { ...process.env, DENO_NO_PACKAGE_JSON: "1" };
  spawnSync(denoCommand(), ["cache", "--no-config", "--no-lock", hostUrl], { env, stdio: "ignore" });
}

/** The one name that a user's file can import. In the tarball, the package's files end in `.js`. */
function importMap(): string {
  const signals = new URL(`../signals/mod${extname(import.meta.url)}`, import.meta.url);
  const map = JSON.stringify({ imports: { [`${PACKAGE_NAME}/signals`]: signals } });
  return `data:application/json,${encodeURIComponent(map)}`;
}

function startHost(
  { path, folder }: UserFile,
  hostUrl: string,
  marker: string,
  outlivesCtrlC: boolean,
): ChildProcessWithoutNullStreams {
  const isRemote = !hostUrl.startsWith("file:");
  if (isRemote) cacheHost(hostUrl);
  return spawn(denoCommand(), [
    "run",
    "--quiet",
    "--no-prompt",
    "--no-config",
    "--no-lock",
    "--no-npm",
    `--import-map=${importMap()}`,
    isRemote ? "--cached-only" : "--no-remote",
    `--allow-read=./${folder ? "" : basename(path).replaceAll(",", ",,")}`,
    `--v8-flags=--max-old-space-size=${MEMORY_LIMIT_MB}`,
    hostUrl,
    marker,
  ], {
    cwd: dirname(path),
    env: { ...process.env, NO_COLOR: "1", DENO_NO_PACKAGE_JSON: "1", DENO_NO_UPDATE_CHECK: "1" },
    detached: outlivesCtrlC && process.platform !== "win32",
  });
}

/** Replaces Deno's advice to add a permission flag, which the user cannot follow here. */
function explain(message: string): string {
  return excerpt(stripVTControlCharacters(message), 400).replace(
    /,? (run again with the --allow-\w+ flag|but --no-(remote|npm) is specified)\.?/,
    ". Code from a file has no network, environment, packages or write access, and reads only its own folder",
  );
}

function checkAnswer<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const parsed = schema.safeParse(answer);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new HindcastError(`Its answer is malformed at ${path.join(".") || "the top"}: ${message}.`);
}

/** A user's file in a child Deno process with no permission but to read itself or its folder. */
export class Sandbox implements AsyncDisposable {
  #marker = crypto.randomUUID();
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<unknown> = Promise.resolve();
  #queue: Promise<unknown> = Promise.resolve();
  #settle: (reply: unknown) => void = () => {};
  #sent: { run: Trajectory; steps: number; tools: Trajectory["tools"] }[] = [];
  #nextSlot = 0;
  #crashes = 0;
  #logged = 0;
  #bytes = 0;
  #kill = () => void this.#child?.kill("SIGKILL");

  /**
   * @param hostUrl The program that the child runs, which calls `serve`.
   * @param outlivesCtrlC Set if this process goes on after a Ctrl-C, and so still needs answers. Otherwise the
   * child gets the Ctrl-C too.
   */
  constructor(
    private readonly file: UserFile,
    private readonly hostUrl: string,
    private readonly options: IsolationOptions,
    private readonly outlivesCtrlC: boolean,
  ) {}

  /** Loads the file, and gives its name and description. */
  async load<Info extends { name: string }>(schema: z.ZodType<Info>): Promise<Info> {
    try {
      const info = checkAnswer(schema, await this.#start());
      return this.file.stored ? { ...info, name: this.file.name } : info;
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw new HindcastError(`${this.file.path} did not load: ${messageOf(error)}`);
    }
  }

  #start(): Promise<unknown> {
    const child = this.#child = startHost(this.file, this.hostUrl, this.#marker, this.outlivesCtrlC);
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
    const request: HostRequest = { url: pathToFileURL(this.file.path).href, name: this.file.name };
    return this.#exchange(JSON.stringify(request), START_LIMIT_MS);
  }

  /** Calls a method in the child, one call at a time. The code is untrusted, so its answer must fit `schema`. */
  call<Value>(
    method: string,
    schema: z.ZodType<Value>,
    run?: Trajectory,
    ...args: unknown[]
  ): Promise<Value> {
    const answer = this.#queue.then(async () => {
      if (this.#crashes >= MAX_CRASHES) {
        throw new HindcastError(`Not run: it hung or crashed ${MAX_CRASHES} times.`);
      }
      if (!this.#child) await this.#start();
      const line = JSON.stringify(
        { method, args, update: run && this.#updateFor(run) } satisfies HostRequest,
      );
      const limit = this.options.timeLimit ?? DEFAULT_LIMIT_MS + line.length / CHARACTERS_PER_MS;
      return checkAnswer(schema, await this.#exchange(line, limit));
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
    const { steps, tools, exchanges: _packed, ...fields } = run;
    const hasTools = from > 0 && this.#sent[slot].tools === tools;
    this.#sent[slot] = { run, steps: steps.length, tools };
    return { slot, from, run: { ...fields, steps: steps.slice(from), tools: hasTools ? undefined : tools } };
  }

  #read(line: string): void {
    if (line.startsWith(this.#marker)) this.#settle(parseIfJson(line.slice(this.#marker.length)));
    else if (line && this.#logged++ < LOG_LINE_LIMIT) {
      this.options.onLog?.(`${this.file.name}: ${excerpt(line, 1000)}`);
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
      this.#crashes++;
      await this[Symbol.asyncDispose]();
    }
    if ("error" in reply) throw new HindcastError(explain(String(reply.error)));
    return reply.value;
  }
}
