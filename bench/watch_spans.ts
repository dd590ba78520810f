// How fast `hindcast watch` stores spans, beside Phoenix, which is also sent an export in protobuf.
// Usage: watch_spans.ts [spans]. HINDCAST_BENCH_PHOENIX names the `phoenix` program of arize-phoenix 20.26.1,
// which needs the OpenTelemetry packages of release 1.45.0.

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { encodeAttributes } from "../lib/features/export/otlp_values.ts";
import { digestOf } from "../lib/model/digest.ts";
import { encodeOtlp } from "../lib/wire/otlp/protobuf.ts";
import { exportRuns, listRuns } from "../mod.ts";
import { startServer } from "./capture/server.ts";
import { cliCommand, printTable } from "./measure.ts";
import { cpuSecondsOf, eachOf, peakMegabytesOf, tempProject } from "./watch/support.ts";

// A request has as many spans as OpenTelemetry's batch processor sends at once.
const [SPANS_IN_A_TRACE, TRACES_IN_A_REQUEST, AT_ONCE] = [8, 64, 4];
const REQUESTS = Math.ceil(Number(Deno.args[0] ?? 50_000) / SPANS_IN_A_TRACE / TRACES_IN_A_REQUEST);
const TRACES = REQUESTS * TRACES_IN_A_REQUEST;
const SPANS = TRACES * SPANS_IN_A_TRACE;

/** An agent's span, around four model calls with a tool call between each two. */
function traceOf(trace: number) {
  const words = (count: number) => `order ${trace} was sent to the address on file. `.repeat(count);
  const llm = {
    "openinference.span.kind": "LLM",
    "llm.model_name": "gpt-4o-mini",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": words(25),
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": words(5),
    "llm.token_count.prompt": 300,
    "llm.token_count.completion": 50,
  };
  const tool = {
    "openinference.span.kind": "TOOL",
    "tool.name": "find",
    "input.value": `{"id":${trace}}`,
    "output.value": words(10),
  };
  return Array.from({ length: SPANS_IN_A_TRACE }, (_, at) => ({
    traceId: digestOf(`${trace}`, 32),
    spanId: digestOf(`${trace} ${at}`, 16),
    parentSpanId: at ? digestOf(`${trace} 0`, 16) : undefined,
    name: at ? at % 2 ? "chat" : "find" : "agent",
    startTimeUnixNano: `${1767344400 + trace}${at}00000000`,
    endTimeUnixNano: `${1767344400 + trace}${at || 9}50000000`,
    attributes: encodeAttributes(at ? at % 2 ? llm : tool : { "openinference.span.kind": "AGENT" }),
  })).reverse();
}

const bodies = Array.from({ length: REQUESTS }, (_, request) => {
  const spans = Array.from(
    { length: TRACES_IN_A_REQUEST },
    (_, at) => traceOf(request * TRACES_IN_A_REQUEST + at),
  ).flat();
  return encodeOtlp("Traces", { resourceSpans: [{ scopeSpans: [{ spans }] }] });
});

async function post(url: string, body: Uint8Array, type = "application/x-protobuf"): Promise<number> {
  const reply = await fetch(`${url}/v1/traces`, {
    method: "POST",
    body: body.slice(),
    headers: { "content-type": type },
  });
  await reply.body?.cancel();
  return reply.status === 503 ? sleep(1000).then(() => post(url, body, type)) : reply.status;
}

/** Spans for each second, and each second of CPU, from the first request until `stored` resolves; then memory. */
async function timeSending(url: string, pid: number, stored: () => Promise<unknown>): Promise<number[]> {
  const [start, cpu] = [performance.now(), cpuSecondsOf(pid)];
  await eachOf(0, REQUESTS, AT_ONCE, async (at) => assert.equal(await post(url, bodies[at]), 200));
  await stored();
  return [
    SPANS / (performance.now() - start) * 1000,
    SPANS / (cpuSecondsOf(pid) - cpu),
    peakMegabytesOf(pid),
  ];
}

async function until(condition: () => unknown): Promise<void> {
  while (!await condition()) await sleep(200);
}

/** With `isClosing`, each trace is over at once, and the time runs until the last is compressed. */
async function hindcast(isClosing: boolean) {
  using project = tempProject();
  const flags = ["--port", "0", ...isClosing ? ["--idle", "100ms"] : []];
  await using watch = await startServer([...cliCommand, "watch", ...flags], project.cwd);
  const isClosed = () =>
    [...Deno.readDirSync(`${project.cwd}/.hindcast/runs`)].every(({ name }) => name.endsWith(".gz"));
  const row = await timeSending(watch.url, watch.pid, () => until(() => !isClosing || isClosed()));
  const { runs } = await listRuns(undefined, { cwd: project.cwd });
  assert.equal(
    runs.filter(({ usage, toolCalls }) => usage?.input === 1200 && toolCalls === 3).length,
    TRACES,
  );
  return row;
}

function freePort(): string {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return String(listener.addr.port);
}

async function phoenix(program: string) {
  using project = tempProject();
  const env = {
    PHOENIX_HOST: "127.0.0.1",
    PHOENIX_PORT: freePort(),
    PHOENIX_GRPC_PORT: freePort(),
    PHOENIX_WORKING_DIR: project.cwd,
    PHOENIX_TELEMETRY_ENABLED: "false",
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: "false",
  };
  await using server = new Deno.Command(program, { args: ["serve"], env, stdout: "null", stderr: "null" })
    .spawn();
  const url = `http://127.0.0.1:${env.PHOENIX_PORT}`;
  const hasEnded = server.status.then(() => Promise.reject(new Error("Phoenix ended before it served.")));
  await Promise.race([
    until(() => fetch(`${url}/healthz`).then((reply) => reply.text(), () => false)),
    hasEnded,
  ]);
  using database = new DatabaseSync(`${project.cwd}/phoenix.db`, { readOnly: true, timeout: 60_000 });
  // Phoenix answers before it has stored anything.
  const stored = (spans: number) =>
    until(() => database.prepare("select count(*) n from spans").get()!.n === spans);
  const row = await timeSending(url, server.pid, () => stored(SPANS));

  const run = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello." }];
  const exported = async (out: string) =>
    Deno.readFileSync((await exportRuns(run, { out, format: "otlp" })).files[0].path);
  const inJson = await post(url, await exported(`${project.cwd}/a.json`), "application/json");
  assert.equal(await post(url, await exported(`${project.cwd}/a.pb`)), 200);
  await stored(SPANS + 2);
  console.log(`Phoenix stored the export in protobuf, and answered ${inJson} to the one in JSON.`);
  return row;
}

const program = Deno.env.get("HINDCAST_BENCH_PHOENIX");
const megabytes = Math.round(bodies.reduce((sum, { length }) => sum + length, 0) / 1e6);
printTable(`Storing ${SPANS} spans, ${megabytes} MB in protobuf`, [
  "Server",
  "Spans a second",
  "For each CPU second",
  "Peak memory, MB",
], [
  ["hindcast watch", ...await hindcast(false)],
  ["hindcast watch, compressing and scanning meanwhile", ...await hindcast(true)],
  ["Phoenix", ...program ? await phoenix(program) : []],
]);
