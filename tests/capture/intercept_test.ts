import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import net from "node:net";
import { dirname, join } from "node:path";
import { WebSocket, WebSocketServer } from "ws";
import { record } from "../../mod.ts";
import { createAuthority } from "../../lib/features/record/proxy/authority.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { agent, chatReply, chatRequest, cleanEnv, post, proxied, upstream } from "./support.ts";

const company = await createAuthority();

/** A company's network: its proxy is the only way to `llm.test` and `other.test`, whose certificates it issued. */
async function companyNetwork() {
  const folder = tempFolder({ "company.pem": company.certificate });
  const llm = await upstream(undefined, await company.issue("llm.test"));
  const other = await upstream((response) => response.end("private"), await company.issue("other.test"));
  const gate = await upstream();
  const tunnels = [];
  gate.server.on("connect", ({ url, headers }, client) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    const server = net.connect((url === "llm.test:443" ? llm : other).port, "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.on("close", () => server.destroy()).pipe(server.on("error", () => {})).pipe(client);
  });
  const proxy = gate.url.replace("://", "://me:p%40ss@");
  const bundle = folder.at("company.pem");
  return {
    folder,
    llm,
    gate,
    tunnels,
    env: { ...cleanEnv, HTTPS_PROXY: proxy, HTTP_PROXY: proxy, DENO_CERT: bundle, CURL_CA_BUNDLE: bundle },
    async [Symbol.asyncDispose]() {
      for (const server of [llm, other, gate]) await server[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

Deno.test("HTTPS, HTTP and WebSocket go through the user's own proxy, and loopback does not", async () => {
  await using network = await companyNetwork();
  const env = {
    ...network.env,
    SECURE: "https://llm.test/v1",
    PLAIN: "http://llm.test/v1",
    NO_PROXY: "intranet.test",
  };
  await using rig = await proxied(undefined, { env, endpoints: ["SECURE", "PLAIN"] });
  new WebSocketServer({ server: network.llm.server }).on("connection", (socket) => socket.close());

  for (const base of ["SECURE", "PLAIN", "OPENAI_BASE_URL"]) {
    assert.equal((await post(`${rig.proxy.env[base]}/chat/completions`)).text, chatReply());
  }
  const login = `Basic ${btoa("me:p@ss")}`;
  assert.deepEqual(network.tunnels, [["llm.test:443", login]]);
  await once(new WebSocket(`${rig.proxy.env.SECURE.replace("http", "ws")}/responses`), "close");
  assert.deepEqual(network.gate.seen.map(({ url, headers }) => [url, headers["proxy-authorization"]]), [
    ["http://llm.test/v1/chat/completions", login],
  ]);
  assert.deepEqual([network.llm.seen.length, rig.model.seen.length], [1, 1]);
  assert.equal(rig.proxy.env.NO_PROXY, "intranet.test,127.0.0.1");
});

Deno.test("an upstream whose certificate nobody trusts gets no request", async () => {
  await using untrusted = await upstream(undefined, await company.issue("127.0.0.1"));
  await using rig = await proxied(undefined, { env: { LLM_URL: untrusted.url } });
  const { status, text } = await post(rig.root);
  assert.deepEqual([status, untrusted.seen.length], [502, 0]);
  assert.match(text, /certificate/i);
});

Deno.test("intercepting opens the named host, and tunnels the rest unread", async () => {
  await using network = await companyNetwork();
  let output = "";
  const run = await record(
    agent(
      `console.log(await chat("Fixed", {}, "https://llm.test/v1"), await chat("Unread", {}, "https://other.test"));`,
    ),
    {
      cwd: network.folder.path,
      env: network.env,
      intercept: ["llm.test"],
      onNote() {},
      onOutput: (text) => output += text,
    },
  );
  assert.equal(output, `${chatReply()} private\n`);
  assert.deepEqual(run.steps.map(({ text, call }) => [text, call?.url]), [
    ["Fixed", undefined],
    ["Hello", "https://llm.test/v1/chat/completions"],
  ]);
  assert.equal(network.llm.seen[0].headers.host, "llm.test");
});

Deno.test("the authority joins the user's own bundle, and its key is never on the disk", async () => {
  await using network = await companyNetwork();
  await using rig = await proxied(undefined, { env: network.env, intercept: true });
  const { CURL_CA_BUNDLE, SSL_CERT_FILE } = rig.proxy.env;
  const certificates = (path) => readFileSync(path, "utf8").split("BEGIN CERTIFICATE").length - 1;
  assert.ok(readFileSync(CURL_CA_BUNDLE, "utf8").startsWith(company.certificate));
  assert.deepEqual([certificates(CURL_CA_BUNDLE), certificates(SSL_CERT_FILE) > 50], [2, true]);
  const folder = dirname(SSL_CERT_FILE);
  for (const name of readdirSync(folder)) {
    assert.doesNotMatch(readFileSync(join(folder, name), "utf8"), /PRIVATE KEY/);
  }
  await rig.proxy.close();
  assert.ok(!existsSync(folder));
});

Deno.test("a plain HTTP host is intercepted when named with its scheme, and other plain traffic is not kept", async () => {
  using folder = tempFolder();
  await using named = await upstream();
  await using unnamed = await upstream();
  const code = `await chat("Named", {}, "${named.url}/v1"); await chat("Unnamed", {}, "${unnamed.url}/v1");`;
  const run = await record(agent(code), {
    cwd: folder.path,
    env: cleanEnv,
    intercept: [named.url],
    onNote() {},
  });
  assert.deepEqual([run.steps.map(({ text }) => text), unnamed.seen.length], [["Named", "Hello"], 1]);
});

testNeeding("curl", "curl trusts the run's authority for a host that is an IP address", async () => {
  using folder = tempFolder({ "company.pem": company.certificate });
  await using model = await upstream(undefined, await company.issue("127.0.0.1"));
  const env = { ...cleanEnv, SSL_CERT_FILE: folder.at("company.pem") };
  const curl = ["curl", "-sS", `${model.url}/v1/chat/completions`, "-d", chatRequest()];
  const run = await record(curl, {
    cwd: folder.path,
    env,
    intercept: [model.url],
    onNote() {},
    onOutput() {},
  });
  assert.deepEqual([run.exitCode, run.steps[1].text], [0, "Hello"]);
});

Deno.test("a call goes through the user's SOCKS proxy", async () => {
  await using network = await companyNetwork();
  const asked = [];
  const socks = net.createServer(async (client) => {
    await once(client, "data");
    client.write(Uint8Array.of(5, 0));
    asked.push(String((await once(client, "data"))[0].subarray(5, -2)));
    client.write(Uint8Array.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    client.on("error", () => {}).pipe(net.connect(network.llm.port, "127.0.0.1").on("error", () => {})).pipe(
      client,
    );
  });
  await once(socks.listen(0, "127.0.0.1"), "listening");
  const ALL_PROXY = `socks5://127.0.0.1:${socks.address().port}`;
  await using rig = await proxied(undefined, {
    env: { ...network.env, HTTPS_PROXY: "", ALL_PROXY, LLM_URL: "https://llm.test" },
  });
  const { text } = await post(rig.root);
  socks.close();
  assert.deepEqual([text, asked], [chatReply(), ["llm.test"]]);
});
