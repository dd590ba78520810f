// Real frameworks and OpenTelemetry's own exporters, against a scripted provider.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { ANSWER, providerEnv, scriptedProvider } from "../capture/clients/provider.ts";
import { cleanEnv } from "../capture/support.ts";
import { testNeeding } from "../support/needs.ts";
import { watching } from "./support.ts";

const file = (name) => fileURLToPath(new URL(`services/${name}`, import.meta.url));

async function assertToolLoop([program, ...args], compression) {
  await using provider = await scriptedProvider();
  await using rig = await watching({ token: "a-long-token" });
  const { OTEL_EXPORTER_OTLP_ENDPOINT } = rig.watcher.env;
  const exporting = { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_COMPRESSION: compression };
  const env = { ...cleanEnv, ...providerEnv(provider), ...exporting };
  const { success, stderr } = await new Deno.Command(program, { args, env }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  const [run, ...others] = await rig.runs();
  const steps = run.steps.filter(({ role }) => role !== "span");
  assert.deepEqual(
    [steps.map(({ text, toolCalls }) => toolCalls[0]?.name ?? text), run.warnings, others, rig.notes],
    [["Weather in Oslo?", "weather", "20 C", ANSWER], [], [], []],
  );
  assert.equal(steps.at(-1).usage.input, 11);
}

for (const [encoding, compression] of [["protobuf", "none"], ["json", "gzip"]]) {
  testNeeding(
    "packages",
    `the AI SDK's traces arrive in ${encoding}`,
    () =>
      assertToolLoop([Deno.execPath(), "run", "-A", "--quiet", file("service.js"), encoding], compression),
  );
}

const frameworks = Deno.env.get("HINDCAST_TEST_FRAMEWORKS");
for (const [framework, compression] of [["pydantic_ai", "none"], ["langchain", "gzip"]]) {
  Deno.test(
    `the traces of Python's ${framework} arrive`,
    { ignore: !frameworks },
    () => assertToolLoop([frameworks, file("service.py"), framework], compression),
  );
}
