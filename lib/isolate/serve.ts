// The child's side of the sandbox. It imports the user's file dynamically, because a static import would escape
// the read permission, and it imports no package.

import { messageOf } from "../model/error.ts";
import { jsonLine } from "../model/json_line.ts";
import type { Trajectory } from "../model/trajectory.ts";
// A module that is already loaded needs no read permission, so the user's file can import this one.
import "../signals/mod.ts";
import { MEMORY_LIMIT_MB, startWatchdog } from "./watchdog.ts";

/** The child keeps this many runs, so that a run which is sent again, or has grown, need not be sent whole. */
export const RUN_SLOTS = 4;

/** A run's fields, with only the steps from `from` on, and its tools only if they are new. */
export interface RunUpdate {
  slot: number;
  from: number;
  run: Omit<Trajectory, "tools"> & Partial<Trajectory>;
}

/** One line of input: first the file to load, then calls of its methods. A run goes before the other arguments. */
export type HostRequest =
  | { url: string; name: string }
  | { method: string; args: unknown[]; update?: RunUpdate };

async function defaultExport(url: string, name: string): Promise<unknown> {
  const { default: value } = await import(url);
  if (typeof value !== "object" || !value) throw new Error("It needs an object as its default export.");
  return value.name ? value : Object.create(value, { name: { value: name } });
}

/** The lines of standard input. `node:readline` is several times slower, and slow to load. */
async function* inputLines(): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let buffer = new Uint8Array(64 * 1024);
  let length = 0;
  while (true) {
    // Blocking is faster, but between lines the file's own timers and reads must get their turn.
    const read = length ? Deno.stdin.readSync(buffer.subarray(length)) : await Deno.stdin.read(buffer);
    if (!read) return;
    // A request is sent only once the one before has its answer, so a line ends where the input does.
    if (buffer[(length += read) - 1] === 0x0a) {
      yield decoder.decode(buffer.subarray(0, length));
      length = 0;
    } else if (length === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(4 * length));
  }
}

/** The process's one argument marks a line as a reply, and tells it from what the user's code prints. */
function send(reply: unknown): void {
  const json = jsonLine(reply);
  const bytes = new TextEncoder().encode(`\n${Deno.args[0]}${json}\n`);
  for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
}

/** Answers requests until the input ends. `wrap` checks the file's default export, and gives the object to call. */
export async function serve(wrap: (exported: unknown) => { info: unknown }): Promise<void> {
  const error = `It was stopped at its memory limit of ${MEMORY_LIMIT_MB} MB.`;
  startWatchdog(`\n${Deno.args[0]}${JSON.stringify({ error, fatal: true })}`);
  // These two write to disk with no permission.
  for (const name of ["localStorage", "caches"]) Reflect.deleteProperty(globalThis, name);
  globalThis.addEventListener("unhandledrejection", (event) => event.preventDefault());

  const runs: Trajectory[] = [];
  let served: ReturnType<typeof wrap>;

  const update = ({ slot, from, run }: RunUpdate): Trajectory => {
    if (from === 0) return runs[slot] = { tools: [], ...run };
    const { steps } = runs[slot];
    for (const step of run.steps) steps.push(step);
    return Object.assign(runs[slot], run, { steps });
  };
  const answer = async (request: HostRequest): Promise<unknown> => {
    if ("url" in request) return (served = wrap(await defaultExport(request.url, request.name))).info;
    const args = request.update ? [update(request.update), ...request.args] : request.args;
    return Reflect.get(served, request.method)(...args);
  };

  for await (const line of inputLines()) {
    send(
      await answer(JSON.parse(line)).then((value) => ({ value }), (error) => ({ error: messageOf(error) })),
    );
  }
  Deno.exit();
}
