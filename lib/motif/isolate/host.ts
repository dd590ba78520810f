// The program that runs in the child process. It imports the user's file dynamically, because a static import
// would escape the read permission, and it imports no package.

import { messageOf } from "../../model/error.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { type Detector, localDetector } from "../detector.ts";
import { type FixRunner, localFixRunner, type Place, type RequestParts } from "../../fix/fix_runner.ts";
import { checkFix, checkMotif } from "../shape.ts";

export const hostUrl: string = import.meta.url;

/** The host keeps this many runs, so that one which is asked about again, or has grown, is not sent whole. */
export const RUN_SLOTS = 4;

/** A run's fields, with only the steps from `from` on, and its tools only if they are new. */
export interface RunUpdate {
  slot: number;
  from: number;
  run: Omit<Trajectory, "tools"> & Partial<Trajectory>;
}

export type Question =
  | { ask: "motif" | "fix"; url: string; name: string }
  | { ask: "scan" }
  | { ask: "score"; index: number; sample: Step }
  | { ask: "holds"; place: Place }
  | { ask: "rewrite"; parts: RequestParts };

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
    // A question is sent only once the one before has its answer, so a line ends where the input does.
    if (buffer[(length += read) - 1] === 0x0a) {
      yield decoder.decode(buffer.subarray(0, length));
      length = 0;
    } else if (length === buffer.length) buffer = new Uint8Array(buffer.buffer.transfer(4 * length));
  }
}

/** JSON leaves the Unicode line separators bare, and the parent's `readline` would split at them. */
function send(marker: string, reply: unknown): void {
  const json = JSON.stringify(reply).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
  const bytes = new TextEncoder().encode(`\n${marker}${json}\n`);
  for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
}

async function serve(marker: string): Promise<void> {
  // These two write to disk with no permission.
  for (const name of ["localStorage", "caches"]) Reflect.deleteProperty(globalThis, name);
  globalThis.addEventListener("unhandledrejection", (event) => event.preventDefault());

  const runs: Trajectory[] = [];
  let detector: Detector;
  let fix: FixRunner;

  const update = ({ slot, from, run }: RunUpdate): Trajectory => {
    if (from === 0) return runs[slot] = { tools: [], ...run };
    const { steps } = runs[slot];
    for (const step of run.steps) steps.push(step);
    return Object.assign(runs[slot], run, { steps });
  };
  const answer = async (question: Question, run: Trajectory): Promise<unknown> => {
    switch (question.ask) {
      case "motif":
        return (detector = localDetector(checkMotif(await defaultExport(question.url, question.name)))).info;
      case "fix":
        return (fix = localFixRunner(checkFix(await defaultExport(question.url, question.name)))).info;
      case "scan":
        return detector.scan(run);
      case "score":
        return detector.score(run, question.index, question.sample);
      case "holds":
        return fix.holds(run, question.place);
      case "rewrite":
        return fix.rewrite(question.parts);
    }
  };

  for await (const line of inputLines()) {
    const message = JSON.parse(line);
    const reply = await answer(message.question, message.update && update(message.update))
      .then((value) => ({ value }), (error) => ({ error: messageOf(error) }));
    send(marker, reply);
  }
  Deno.exit();
}

if (import.meta.main) await serve(Deno.args[0]);
