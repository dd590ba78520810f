import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { type RecordingProxy, startProxy } from "../../../features/record/record.ts";
import { onStopSignals } from "../../../features/record/signals.ts";
import {
  type CaptureFlags,
  captureOptions,
  note,
  noteQueue,
  noteRuns,
  withCaptureFlags,
} from "../capture_options.ts";
import { examples, withJson } from "../options.ts";

interface Flags extends CaptureFlags {
  json?: boolean;
}

function shellLine([name, value]: [string, string]): string {
  if (Deno.build.os === "windows") return `$env:${name} = '${value.replaceAll("'", "''")}'`;
  return `export ${name}=${/^[\w:/.,@-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}

async function announce({ url, env, upstreams }: RecordingProxy, json?: boolean): Promise<void> {
  const settings = json
    ? JSON.stringify({ kind: "proxy", url, env, upstreams })
    : Object.entries(env).map(shellLine).join("\n");
  // Written as it is: the usual printers would redact the token that these settings must carry.
  writeFileSync(1, `${settings}\n`);
  await note(
    `Upstreams: ${[...new Set(Object.values(upstreams).map((url) => new URL(url).origin))].join(", ")}`,
  );
  await note(`Recording on ${new URL(url).origin}. Give the agent the settings above; Ctrl-C stops.`);
}

async function serve({ json, ...flags }: Flags): Promise<void> {
  const stopped = Promise.withResolvers();
  using _listening = onStopSignals(stopped.resolve);
  const { onNote, printed } = noteQueue();
  await using proxy = await startProxy({ ...captureOptions(flags), onNote });
  await announce(proxy, json);
  await stopped.promise;
  const runs = await proxy.close();
  await printed();
  await (runs.length > 0 ? noteRuns(runs) : note("NO CALLS WERE RECORDED: nothing reached the proxy."));
}

export function define(command: Command): void {
  withJson(withCaptureFlags(command, 7979)).action(serve);
  examples(command, "proxy --port 7979", "proxy --split trace", "proxy --host 0.0.0.0 --env LLM_GATEWAY_URL");
}
