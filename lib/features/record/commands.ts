import { writeFileSync } from "node:fs";
import * as z from "zod";
import { type SimpleEdits, simpleFix } from "../../fix/simple_fix.ts";
import { command } from "../common/command.ts";
import { repeated } from "../common/options.ts";
import { onStopSignals } from "../common/stop_signals.ts";
import { printNote } from "../common/terminal.ts";
import { simpleEdits } from "../replay/fix_options.ts";
import { recordCommand } from "./capture_command.ts";
import { forkFlags, forkStatus, forkTestOf } from "./forks/flags.ts";
import { type CaptureOptions, captureOptions, type RecordOptions, recordOptions } from "./options.ts";
import { startProxy } from "./record.ts";
import type { RecordedRun } from "./runs.ts";
import { describeRuns } from "./summary.ts";

const PROXY_PORT = 7979;

// For a live agent, --hint names a file.
const { hint: _hint, ...edits } = simpleEdits;
const captureFlags = { interceptHost: repeated("<host>", "intercept, and open this host too"), ...edits };

/** The options, with what the flags above add to them. */
function withFlags(options: RecordOptions, flags: SimpleEdits & { interceptHost?: string[] }): RecordOptions {
  const fix = simpleFix(flags);
  const fixes = fix ? [options.fixes ?? [], fix].flat() : options.fixes;
  return { ...options, fixes, intercept: flags.interceptHost ?? options.intercept };
}

/** Prints notes in order. The agent shares the stream, so each line says who is speaking. */
function noteQueue(): { onNote(message: string): void } & AsyncDisposable {
  let queue = Promise.resolve();
  // A closed stream must not end the agent's run.
  const note = (message: string) => printNote(`hindcast: ${message}`).catch(() => {});
  return {
    onNote: (message) => void (queue = queue.then(() => note(message))),
    [Symbol.asyncDispose]: () => queue,
  };
}

function recordedNote(runs: RecordedRun[]): string {
  const next = runs.length === 1 ? `inspect ${runs[0].id}` : "ls";
  return describeRuns(runs) + (runs.some(({ path }) => path) ? ` Next: hindcast ${next}` : "");
}

function shellLine([name, value]: [string, string]): string {
  if (Deno.build.os === "windows") return `$env:${name} = '${value.replaceAll("'", "''")}'`;
  return `export ${name}=${/^[\w:/.,@-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}

async function serve(options: CaptureOptions, json?: boolean): Promise<void> {
  const stopped = Promise.withResolvers();
  using _listening = onStopSignals(stopped.resolve);
  await using notes = noteQueue();
  const { onNote } = notes;
  await using proxy = await startProxy({ port: PROXY_PORT, ...options, onNote });
  const { url, env, upstreams } = proxy;
  const settings = json
    ? JSON.stringify({ kind: "proxy", url, env, upstreams })
    : Object.entries(env).map(shellLine).join("\n");
  // Written as it is: the usual printers would redact the token that these settings must carry.
  writeFileSync(1, `${settings}\n`);
  onNote(`Upstreams: ${[...new Set(Object.values(upstreams).map((url) => new URL(url).origin))].join(", ")}`);
  onNote(`Recording on ${new URL(url).origin}. Give the agent the settings above; Ctrl-C stops.`);
  await stopped.promise;
  const runs = await proxy.close();
  onNote(runs.length > 0 ? recordedNote(runs) : "NO CALLS WERE RECORDED: nothing reached the proxy.");
}

export const commands = {
  run: command({
    usage: "[options] -- <command...>",
    args: { command: z.array(z.string()).describe("the agent, with its arguments") },
    options: recordOptions,
    flags: { ...captureFlags, ...forkFlags },
    conflicts: { playback: ["fork"] },
    passesFlagsOn: true,
    examples: [
      "run -- python agent.py",
      'run --task fix-login --repeat 10 --check "pytest -q" -- python agent.py',
      "run --env LLM_GATEWAY_URL -- node agent.js",
      "run --intercept -- opencode",
      "run --hint after-error -- python agent.py",
      "run --playback last -- python agent.py",
      'run --fork last:12 --fix read-first --repeat 20 --setup "git checkout ." --check "pytest -q" -- python agent.py',
    ],
    async run({ command: agent, ...flags }, given) {
      await using notes = noteQueue();
      const options = { ...withFlags(given, flags), onNote: notes.onNote };
      const test = await forkTestOf(agent, options, flags);
      if (test) return test;
      const { runs, exitCode } = await recordCommand(agent, options);
      if (runs.length > 0) notes.onNote(recordedNote(runs));
      Deno.exitCode = exitCode;
    },
    finish: forkStatus,
  }),
  proxy: command({
    options: captureOptions,
    flags: captureFlags,
    examples: ["proxy --port 7979", "proxy --split trace", "proxy --host 0.0.0.0 --env LLM_GATEWAY_URL"],
    run: (flags, options) => serve(withFlags(options, flags), flags.json),
  }),
};
