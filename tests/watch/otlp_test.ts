import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, rmSync } from "node:fs";
import http from "node:http";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { decodeOtlp, encodeOtlp } from "../../lib/wire/otlp/protobuf.ts";
import { exportRuns, listRuns, loadTrajectories, loadTrajectory } from "../../mod.ts";
import { post, runTexts, until, upstream } from "../capture/support.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import {
  attributes,
  otlpRequest,
  postJson,
  postOutcome,
  postSpans,
  serveCli,
  traceId,
  traceSpans,
  watching,
} from "./support.ts";

const PROTOBUF = { "content-type": "application/x-protobuf" };

Deno.test("spans that come late, twice, out of order and in any encoding load as their OTLP file does", async () => {
  await using rig = await watching({ idle: "20ms" });
  const [root, chat] = traceSpans(1);
  const resource = { "service.name": "support", "service.version": "1.4" };
  const body = gzipSync(encodeOtlp("Traces", otlpRequest([chat], resource)));
  const reply = await post(`${rig.url}/v1/traces`, body, {
    headers: { ...PROTOBUF, "content-encoding": "gzip" },
  });
  assert.deepEqual([reply.status, reply.headers["content-type"], reply.text], [
    200,
    PROTOBUF["content-type"],
    "",
  ]);
  await until(() => rig.watcher.status().runs === 1);
  const [early] = await rig.runs();
  const inBase64 = { ...root, traceId: Buffer.from(root.traceId, "hex").toString("base64") };
  assert.equal((await postSpans(rig.url, [inBase64, chat], resource)).text, "{}");
  await postOutcome(rig.url, { run: traceId(1), success: false });
  await rig.watcher.close();
  const [run, ...others] = await rig.runs();
  const { steps, metadata, id } = await loadTrajectory(otlpRequest([root, chat], resource));
  assert.deepEqual([run.id, run.steps, run.metadata, run.warnings, others], [id, steps, metadata, [], []]);
  assert.deepEqual([run.key, run.outcome], [early.key, { success: false }]);
  assert.deepEqual([rig.watcher.status().runs, rig.watcher.status().failed], [1, 1]);
});

Deno.test("an outcome that overtakes its trace ends it when the root span comes", async () => {
  await using rig = await watching();
  const [root, chat] = traceSpans(1, { reply: "" });
  await postOutcome(rig.url, { run: traceId(1), success: true });
  await postSpans(rig.url, [chat]);
  await postSpans(rig.url, traceSpans(2));
  await postOutcome(rig.url, { run: traceId(2), success: true });
  await until(() => rig.watcher.status().outcomes > 0);
  assert.equal(rig.watcher.status().runs, 1);
  await postSpans(rig.url, [root]);
  await until(() => rig.watcher.status().outcomes === 2);
});

Deno.test("a service's other traces are no runs, but join an agent that comes into them after a restart", async () => {
  await using rig = await watching();
  const request = (number) => ({ ...traceSpans(number)[0], attributes: attributes({ "http.route": "/" }) });
  await postSpans(rig.url, [1, 2, 3].map(request));
  await postOutcome(rig.url, { run: traceId(1), success: true });
  await rig.start();
  const [, chat] = traceSpans(1);
  await postSpans(rig.url, [chat]);
  await until(() => rig.watcher.status().outcomes === 1);
  await rig.watcher.close();
  const { runs, skipped } = await listRuns(undefined, { cwd: rig.folder.path });
  assert.deepEqual([runs.map(({ id }) => id), skipped], [[traceId(1)], []]);
  assert.match(runTexts(rig.folder).join(), /http\.route/);
  assert.match(rig.notes.join("|"), /^Some traces have no model call[^|]*$/);
});

Deno.test("messages sent as log events join their span, and other logs and metrics go nowhere", async () => {
  await using rig = await watching();
  const [, chat] = traceSpans(1);
  const { traceId, spanId } = chat;
  const logRecords = [
    {
      traceId,
      spanId,
      eventName: "gen_ai.user.message",
      body: { kvlistValue: { values: attributes({ content: "Asked." }) } },
    },
    { traceId, spanId, body: { stringValue: "A line of the service's own log." } },
  ];
  const logs = encodeOtlp("Logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
  for (const path of ["logs", "logs", "metrics"]) {
    assert.equal((await post(`${rig.url}/v1/${path}`, logs, { headers: PROTOBUF })).status, 200);
  }
  assert.deepEqual((await rig.runs())[0].steps, []);
  await postSpans(rig.url, [{ ...chat, attributes: chat.attributes.slice(0, 2) }]);
  assert.deepEqual((await rig.runs())[0].steps.map(({ text }) => text), ["Asked.", ""]);
  assert.doesNotMatch(runTexts(rig.folder).join(), /own log/);
  assert.equal(rig.model.seen.length, 0);
});

Deno.test("secrets in spans stay off the disk, and a pattern spoils no id or time", async () => {
  await using rig = await watching();
  rig.folder.write(".env", "KEY=late-value-0123456789");
  rig.folder.write(".hindcast/config.yaml", "secretPatterns: ['\\d{9}', 'pin=\\S+']");
  const more = {
    "http.request.header.x-api-key": "hunter2",
    "url.full": "https://example.com/?key=hunter3",
    "db.password": "hunter4",
  };
  await postSpans(rig.url, traceSpans(1, { question: "late-value-0123456789 pin=1234", more }));
  const [{ id, steps }] = await rig.runs();
  const asked = steps.find(({ role }) => role === "user").text;
  assert.deepEqual([id, asked, steps.at(-1).end], [
    traceId(1),
    "[REDACTED:secret] [REDACTED:pattern]",
    1767344401500,
  ]);
  assert.doesNotMatch(runTexts(rig.folder).join(), /hunter|late-value/);
});

Deno.test("a request that cannot be taken gets the status that the specification gives it", async () => {
  await using rig = await watching({ token: "a-long-token" });
  const [url, good] = [`${rig.url}/v1/traces`, otlpRequest(traceSpans(1))];
  const bomb = gzipSync(Buffer.alloc(33 * 2 ** 20));
  const answers = [
    [400, await post(url, "\n\xff\xff", { headers: PROTOBUF })],
    [400, await postJson(url, { resource_spans: [] })],
    [413, await post(url, bomb, { headers: { ...PROTOBUF, "content-encoding": "gzip" } })],
    [415, await post(url, JSON.stringify(good), { headers: { "content-type": "text/plain" } })],
    [401, await postJson(`${new URL(url).origin}/v1/traces`, good)],
    [403, await postJson(url, good, { origin: "https://example.com" })],
  ];
  for (const [status, reply] of answers) {
    const isJson = reply.headers["content-type"] === "application/json";
    assert.equal(reply.status, status);
    assert.ok((isJson ? JSON.parse(reply.text) : decodeOtlp("Status", reply.bytes)).message);
  }
  assert.equal(
    (await postJson(`${rig.url}/v1/chat/completions`, {}, { origin: "http://localhost:3000" })).status,
    403,
  );
  assert.match(rig.notes.join(), /OTLP request got 400/);
  const [root, chat] = traceSpans(2);
  const partly = await postSpans(rig.url, [root, { ...chat, traceId: "../../up" }, {
    ...chat,
    spanId: "0".repeat(16),
  }]);
  assert.deepEqual([partly.status, JSON.parse(partly.text).partialSuccess.rejectedSpans], [200, "2"]);
  assert.deepEqual([(await rig.runs()).map(({ id }) => id), rig.model.seen], [[traceId(2)], []]);
});

Deno.test("under overload, or while the disk refuses, senders are told to try again", async () => {
  await using rig = await watching();
  rig.folder.write(".hindcast/runs", "a file in the folder's place");
  const refused = await postSpans(rig.url, traceSpans(1));
  assert.deepEqual([refused.status, refused.headers["retry-after"]], [503, "1"]);
  rmSync(rig.folder.at(".hindcast/runs"));
  const stalled = [1, 2].map(() =>
    http.request(`${rig.url}/v1/traces`, { method: "POST" }).on("error", () => {})
  );
  for (const request of stalled) await new Promise((sent) => request.write(Buffer.alloc(32 * 2 ** 20), sent));
  await until(async () => (await postJson(`${rig.url}/v1/traces`, {})).status === 503);
  for (const request of stalled) request.destroy();
  await until(async () => (await postSpans(rig.url, traceSpans(1))).status === 200);
});

Deno.test("every span that was acknowledged is there after kill -9, and the next start scans it", async () => {
  using folder = tempFolder();
  await using model = await upstream();
  await using first = await serveCli(["watch"], folder.path, model.url);
  assert.equal(first.env.OTEL_EXPORTER_OTLP_ENDPOINT, first.url);
  const acknowledged = [];
  await Promise.all([0, 1, 2, 3].map(async (sender) => {
    for (
      let number = sender;
      (await postSpans(first.url, traceSpans(number)).catch(() => ({}))).status === 200;
      number += 4
    ) {
      if (acknowledged.push(traceId(number)) === 40) await first.stop("SIGKILL");
    }
  }));
  const { runs } = await listRuns(undefined, { cwd: folder.path });
  assert.deepEqual(acknowledged.filter((id) => !runs.some((run) => run.id === id && run.replies === 1)), []);
  await using second = await serveCli(["watch"], folder.path, model.url);
  assert.equal(await second.stop(), 0);
  assert.match(second.stderr, new RegExp(`Scanned ${runs.length} runs`));
});

Deno.test("no JSON that is posted as traces is a fault of the server, or leaves a run that cannot load", async () => {
  await using rig = await watching();
  const [, chat] = traceSpans(1);
  const odd = fc.dictionary(
    fc.constantFrom(...Object.keys(chat), "status", "events"),
    fc.jsonValue({ maxDepth: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(odd, fc.jsonValue({ maxDepth: 2 }), async (fields, junk) => {
      const resourceSpans = [junk, {
        resource: junk,
        scopeSpans: [junk, { spans: [junk, { ...chat, ...fields }] }],
      }];
      assert.equal((await postJson(`${rig.url}/v1/traces`, { resourceSpans })).status, 200);
    }),
    { seed: 1, numRuns: 60 },
  );
  assert.deepEqual((await listRuns(undefined, { cwd: rig.folder.path })).skipped, []);
});

const exported = [1, 2].map((number) => ({
  messages: [{ role: "user", content: `Zoë ${number}` }, { role: "assistant", content: "Hello." }],
  metadata: { isNew: false, turn: 0 },
  outcome: { success: false, reward: 0 },
}));

Deno.test("an export in protobuf loads as the one in JSON does, and is the body of a request", async () => {
  await using rig = await watching();
  const cwd = rig.folder.path;
  const contents = async (source) =>
    (await loadTrajectories(source, { cwd })).map(({ steps, metadata, outcome }) => [
      steps.map(({ role, text }) => [role, text]),
      metadata,
      outcome,
    ]).sort();
  await exportRuns(exported, { cwd, out: "a.json", format: "otlp" });
  assert.equal((await exportRuns(exported, { cwd, out: "a.pb" })).format, "otlp-proto");
  const bytes = readFileSync(rig.folder.at("a.pb"));
  await post(`${rig.url}/v1/traces`, bytes, { headers: PROTOBUF });
  for (const source of ["a.pb", "recorded:"]) {
    assert.deepEqual(await contents(source), await contents("a.json"));
  }
  await assert.rejects(
    contents(rig.folder.write("cut.pb", bytes.subarray(0, -9))),
    /cut short or damaged in resource 2/,
  );
});

testNeeding(
  "python",
  "OpenTelemetry's own library reads an export in protobuf, and writes the same bytes",
  async () => {
    using folder = tempFolder();
    await exportRuns(exported, { out: folder.at("a.pb") });
    const code = `import sys
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request
request = Request.FromString(open(sys.argv[1], "rb").read())
request.DiscardUnknownFields()
sys.stdout.buffer.write(request.SerializeToString())`;
    const { stdout } = await new Deno.Command(python, { args: ["-c", code, folder.at("a.pb")] }).output();
    assert.deepEqual(Buffer.from(stdout), readFileSync(folder.at("a.pb")));
  },
);
