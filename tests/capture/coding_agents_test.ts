// Agents and clients whose URLs are fixed in code. A stand-in for a company's proxy leads every host to a scripted
// provider. They run only under HINDCAST_TEST_AGENTS, on a network that has nothing but loopback.

import assert from "node:assert/strict";
import net from "node:net";
import { networkInterfaces } from "node:os";
import { fileURLToPath } from "node:url";
import { record } from "../../mod.ts";
import { createAuthority } from "../../lib/features/record/proxy/authority.ts";
import { tempFolder } from "../support/folder.ts";
import { ANSWER, scriptedProvider } from "./clients/provider.ts";
import { cleanEnv, runTexts, upstream } from "./support.ts";

const isOffline = Object.values(networkInterfaces()).flat().every(({ internal }) => internal);
const ignore = !Deno.env.has("HINDCAST_TEST_AGENTS") || !isOffline;
const key = "scripted-key-0123456789";
const keyNames = [
  "CODEX_API_KEY",
  "ANTHROPIC_API_KEY",
  "GEMINI_API_KEY",
  "OPENROUTER_API_KEY",
  "AWS_SECRET_ACCESS_KEY",
];
const python = [
  Deno.env.get("HINDCAST_TEST_FRAMEWORKS"),
  fileURLToPath(new URL("clients/clients.py", import.meta.url)),
];

const cases = [
  ["Claude Code", ["claude", "-p", "Hi"], false],
  ["Codex CLI", ["codex", "exec", "--skip-git-repo-check", "Hi"], true],
  ["Gemini CLI", ["gemini", "-m", "gemini-2.5-flash", "-p", "Hi"], true],
  ["boto3's signed Bedrock call", [...python, "bedrock"], true],
  ["Pydantic AI on OpenRouter", [...python, "pydantic_ai openrouter:any/scripted"], true],
];

for (const [name, command, intercept] of cases) {
  Deno.test(`${name} is recorded${intercept ? " by interception" : ""}`, { ignore }, async () => {
    await using stack = new AsyncDisposableStack();
    const authority = await createAuthority();
    const home = stack.use(tempFolder({ "company.pem": authority.certificate }));
    const gate = stack.use(await upstream());
    gate.server.on("connect", async ({ url }, client) => {
      const provider = await scriptedProvider(await authority.issue(url.split(":")[0]));
      provider.server.unref();
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(net.connect(provider.port, "127.0.0.1").on("error", () => {})).pipe(client);
    });
    const env = {
      ...cleanEnv,
      ...Object.fromEntries(keyNames.map((name) => [name, key])),
      AWS_ACCESS_KEY_ID: "scripted",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      HOME: home.path,
      HTTPS_PROXY: gate.url,
      SSL_CERT_FILE: home.at("company.pem"),
    };
    let output = "";
    const run = await record(command, {
      cwd: home.path,
      env,
      intercept,
      onNote() {},
      onOutput: (text) => output += text,
    });
    assert.equal(run.exitCode, 0, output);
    assert.equal(run.steps.findLast(({ role }) => role === "assistant").text, ANSWER);
    assert.ok(!runTexts(home).join().includes(key));
  });
}
