import assert from "node:assert/strict";
import { loadTrajectory, openRecorder, record } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { chatRequest, cleanEnv, post, proxied, upstream } from "./support.ts";

const KEY = `sk-ant-api03-${"Zq8x".repeat(12)}`;
const metadata = { variant: "a", tries: 3, isNew: true };

Deno.test("run --meta and record's option give a run its metadata, without secrets", async () => {
  using folder = tempFolder();
  await using model = await upstream();
  const options = { cwd: folder.path, env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` } };
  const flags = [
    "--meta",
    "variant=a",
    "--meta",
    "query=x=1,y",
    "--meta",
    `note=${KEY}`,
    "--check",
    "exit 0",
  ];
  assert.equal((await hindcast(["run", ...flags, "--", Deno.execPath(), "eval", "0"], options)).code, 0);
  assert.deepEqual((await loadTrajectory("last", { cwd: folder.path })).metadata, {
    variant: "a",
    query: "x=1,y",
    note: "[REDACTED:anthropic-key]",
  });
  const run = await record("exit 0", { ...options, metadata, check: "exit 0", onNote() {} });
  assert.deepEqual(run.metadata, metadata);

  const { code, stderr } = await hindcast(["proxy", "--port", "0", "--meta", "variant"], options);
  assert.equal(code, 2);
  assert.match(stderr, /--meta.*<name>=<value>/);
  await assert.rejects(record("exit 0", { ...options, metadata: { a: {} } }), /metadata\.a must be a string/);
});

Deno.test("every run of a proxy has its metadata, and a header adds to that", async () => {
  await using rig = await proxied(undefined, { metadata });
  await post(rig.chat, chatRequest(), { headers: { "X-Hindcast-Run": "b", "X-Hindcast-Meta": "variant=b" } });
  await post(rig.chat, chatRequest());
  assert.deepEqual((await rig.runs()).map((run) => run.metadata), [{ ...metadata, variant: "b" }, metadata]);
});

Deno.test("a recorder keeps flat metadata and its calls' headers, without the config's secrets", async () => {
  using folder = tempFolder({ ".hindcast/config.yaml": 'secretPatterns: ["ACME-\\\\d+"]' });
  await using model = await upstream();
  const warnings = [];
  const recorder = openRecorder({
    cwd: folder.path,
    metadata: { ...metadata, id: "ACME-123456", nested: {}, unset: undefined },
    onWarning: (message) => warnings.push(message),
  });
  const init = { method: "POST", body: chatRequest(), headers: { "X-Hindcast-Meta": "user=ada" } };
  await (await recorder.fetch(`${model.url}/v1/chat/completions`, init)).text();
  const { id, ...rest } =
    (await loadTrajectory((await recorder.close()).path, { cwd: folder.path })).metadata;
  assert.deepEqual(rest, { ...metadata, user: "ada" });
  assert.match(id, /^\[REDACTED/);
  assert.match(warnings.join(), /^Some metadata was left out/);
  assert.equal(model.seen[0].headers["x-hindcast-meta"], undefined);
});
