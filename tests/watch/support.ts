import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { digestOf } from "../../lib/model/digest.ts";
import { loadTrajectories, watch } from "../../mod.ts";
import { cleanEnv, post, until, upstream } from "../capture/support.ts";
import { cliCommand } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

export const postOutcome = (url, outcome, options = undefined) =>
  post(`${url}/outcomes`, JSON.stringify(outcome), options);

export const userTexts = (run) => run.steps.filter(({ role }) => role === "user").map(({ text }) => text);

/** Starts `proxy` or `watch` on a free port, with every provider's variable that matters on `upstream`. */
export async function serveCli(args, cwd, upstream, env = {}) {
  const [program, ...rest] = [...cliCommand, ...args, "--port", "0", "--json"];
  const variables = { ...process.env, ...cleanEnv, NO_COLOR: "1", OPENAI_BASE_URL: `${upstream}/v1`, ...env };
  const child = spawn(program, rest, { cwd, env: variables });
  const closed = once(child, "close");
  const server = {
    stdout: "",
    stderr: "",
    stop: async (signal = "SIGTERM") => {
      // After `child.kill`, Deno reports the signal in place of the exit status.
      if (child.exitCode === null && child.signalCode === null) process.kill(child.pid, signal);
      return (await closed)[0];
    },
    [Symbol.asyncDispose]: () => server.stop("SIGKILL"),
  };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => server[name] += chunk);
  await until(() => server.stdout.includes("\n") || child.exitCode !== null);
  if (!server.stdout) throw new Error(server.stderr);
  return Object.assign(server, JSON.parse(server.stdout.split("\n")[0]));
}

/** A watch in a folder of its own, before a loopback upstream. `alerts` and `notes` list what it has said. */
export async function watching({ files = {}, sources = [], answer = undefined, ...options } = {}) {
  const [folder, model] = [tempFolder(files), await upstream(answer)];
  // A log that is not yet idle at the start holds a run in progress, which may raise alerts.
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const name of Object.keys(files)) Deno.utimeSync(folder.at(name), anHourAgo, anHourAgo);
  const rig = {
    folder,
    model,
    alerts: [],
    notes: [],
    async start(more = {}) {
      await rig.watcher?.close();
      rig.watcher = await watch(sources, {
        cwd: folder.path,
        env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` },
        onAlert: (alert) => rig.alerts.push(alert),
        onNote: (note) => rig.notes.push(note),
        ...options,
        ...more,
      });
      rig.url = rig.watcher.url;
    },
    runs: () => loadTrajectories("recorded:", { cwd: folder.path }),
    async [Symbol.asyncDispose]() {
      await rig.watcher?.close();
      await model[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
  await rig.start().catch(async (error) => {
    await rig[Symbol.asyncDispose]();
    throw error;
  });
  return rig;
}

export const attributes = (fields) =>
  Object.entries(fields).map(([key, value]) => ({ key, value: { stringValue: value } }));
export const traceId = (number) => digestOf(`trace ${number}`, 32);

/** The spans of an agent that asks one question: its root, and a model call. */
export function traceSpans(number, { question = "Hi", reply = "Hello", model = "scripted", more = {} } = {}) {
  const message = (role, content) => JSON.stringify([{ role, parts: [{ type: "text", content }] }]);
  const span = (spanId, name, fields) => ({
    traceId: traceId(number),
    spanId,
    name,
    startTimeUnixNano: `${1767344400 + number}000000000`,
    endTimeUnixNano: `${1767344400 + number}500000000`,
    attributes: attributes({ "gen_ai.operation.name": name, ...fields }),
  });
  const root = span("a1b2c3d4e5f60718", "invoke_agent", more);
  const chat = span("b1b2c3d4e5f60718", "chat", {
    "gen_ai.request.model": model,
    "gen_ai.input.messages": message("user", question),
    "gen_ai.output.messages": message("assistant", reply),
  });
  return [root, { ...chat, parentSpanId: root.spanId }];
}

export const otlpRequest = (spans, resource = {}) => ({
  resourceSpans: [{ resource: { attributes: attributes(resource) }, scopeSpans: [{ spans }] }],
});

export const postJson = (url, value, headers = {}) =>
  post(url, JSON.stringify(value), { headers: { "content-type": "application/json", ...headers } });
export const postSpans = (url, spans, resource = undefined) =>
  postJson(`${url}/v1/traces`, otlpRequest(spans, resource));

export const apology = {
  name: "apology",
  description: "Apologises",
  detect: (step) => /Sorry/.test(step.text),
};
