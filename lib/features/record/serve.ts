// What the commands that record share.

import { writeFileSync } from "node:fs";
import { type SimpleEdits, simpleFix } from "../../fix/simple_fix.ts";
import { repeated } from "../common/options.ts";
import { onStopSignals } from "../common/stop_signals.ts";
import { printNote } from "../common/terminal.ts";
import { simpleEdits } from "../replay/fix_options.ts";
import type { RecordingProxy } from "./open_proxy.ts";
import type { CaptureOptions } from "./options.ts";
import type { RecordedRun } from "./runs.ts";
import { describeRuns } from "./summary.ts";

const PROXY_PORT = 7979;

// For a live agent, --hint names a file.
const { hint: _hint, ...edits } = simpleEdits;
export const captureFlags = {
  interceptHost: repeated("<host>", "intercept, and open this host too"),
  ...edits,
};

/** The options, with what the flags above add to them. */
export function withFlags<Options extends CaptureOptions>(
  options: Options,
  flags: SimpleEdits & { interceptHost?: string[] },
): Options {
  const fix = simpleFix(flags);
  const fixes = fix ? [options.fixes ?? [], fix].flat() : options.fixes;
  return { ...options, fixes, intercept: flags.interceptHost ?? options.intercept };
}

/** Prints notes in order. The agent shares the stream, so each line says who is speaking. */
export function noteQueue(): { onNote(message: string): void } & AsyncDisposable {
  let queue = Promise.resolve();
  // A closed stream must not end the agent's run.
  const note = (message: string) => printNote(`hindcast: ${message}`).catch(() => {});
  return {
    onNote: (message) => void (queue = queue.then(() => note(message))),
    [Symbol.asyncDispose]: () => queue,
  };
}

export function recordedNote(runs: RecordedRun[], isChecked = true): string {
  const next = runs.length === 1 ? `inspect ${runs[0].id}` : "ls";
  return describeRuns(runs, isChecked) + (runs.some(({ path }) => path) ? ` Next: hindcast ${next}` : "");
}

function shellLine([name, value]: [string, string]): string {
  if (Deno.build.os === "windows") return `$env:${name} = '${value.replaceAll("'", "''")}'`;
  return `export ${name}=${/^[\w:/.,@-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}

/** Prints a server's settings, and keeps it up until a signal comes. */
export async function serve(
  kind: "proxy" | "watch",
  json: boolean | undefined,
  start: (defaults: { port: number; onNote(message: string): void }) => Promise<RecordingProxy>,
): Promise<void> {
  const stopped = Promise.withResolvers();
  using _listening = onStopSignals(stopped.resolve);
  await using notes = noteQueue();
  const { onNote } = notes;
  await using proxy = await start({ port: PROXY_PORT, onNote });
  const { url, env, upstreams } = proxy;
  const settings = json
    ? JSON.stringify({ kind, url, env, upstreams })
    : Object.entries(env).map(shellLine).join("\n");
  // Written as it is: the usual printers would redact the token that these settings must carry.
  writeFileSync(1, `${settings}\n`);
  onNote(`Upstreams: ${[...new Set(Object.values(upstreams).map((url) => new URL(url).origin))].join(", ")}`);
  const [doing, wanted] = kind === "proxy"
    ? ["Recording", "the settings above"]
    : ["Watching", "either the OTLP setting above or the base URLs, not both"];
  onNote(`${doing} on ${new URL(url).origin}. Give the agent ${wanted}; Ctrl-C stops.`);
  await stopped.promise;
  const runs = await proxy.close();
  if (runs.length > 0) onNote(recordedNote(runs, false));
  else if (kind === "proxy") onNote("NO CALLS WERE RECORDED: nothing reached the proxy.");
}
