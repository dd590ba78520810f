import assert from "node:assert/strict";
import { startProxy } from "../../mod.ts";
import { findTarget, planRoutes } from "../../lib/features/record/routes.ts";
import { tempFolder } from "../support/folder.ts";
import { chatRequest, cleanEnv, post, proxied, upstream } from "./support.ts";

/** What a proxy would tell an agent. No call is made. */
async function planned(env = {}, files = {}, options = {}) {
  using folder = tempFolder(files);
  await using proxy = await startProxy({ cwd: folder.path, env: { ...cleanEnv, ...env }, ...options });
  return proxy;
}

Deno.test("with nothing set, each variable leads to its provider, and those that do harm stay unset", async () => {
  const { upstreams, env } = await planned({ OLLAMA_HOST: "0.0.0.0" });
  assert.equal(upstreams.OPENAI_BASE_URL, "https://api.openai.com/v1");
  assert.equal(upstreams.OPENAI_API_BASE, "https://api.openai.com/v1");
  assert.equal(upstreams.ANTHROPIC_API_URL, "https://api.anthropic.com/");
  assert.equal(upstreams.GEMINI_API_BASE, "https://generativelanguage.googleapis.com/v1beta");
  assert.match(env.OPENAI_BASE_URL, /^http:\/\/127\.0\.0\.1:\d+\/\w+\/v1$/);
  assert.equal(env.ENABLE_TOOL_SEARCH, "true");
  for (
    const name of ["OLLAMA_HOST", "AZURE_OPENAI_ENDPOINT", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "HTTPS_PROXY"]
  ) {
    assert.equal(env[name], undefined);
  }
});

Deno.test("a gateway in the environment or in .env is never bypassed, under any of its provider's names", async () => {
  const dotenv =
    '\ufeffHOST=gw.test\r\nexport OPENAI_API_BASE="https://${HOST}/llm/v1" # ours\r\nGEMINI_API_BASE=https://g.test/v1beta\n';
  const files = {
    ".env": `${dotenv}ANTHROPIC_BASE_URL=https://old.test`,
    ".env.local": "GROQ_API_BASE=https://q.test/v1",
  };
  const { upstreams, env } = await planned({ ANTHROPIC_BASE_URL: "https://a.test/claude" }, files);
  assert.equal(upstreams.OPENAI_BASE_URL, "https://gw.test/llm/v1");
  assert.equal(upstreams.ANTHROPIC_API_BASE, "https://a.test/claude");
  assert.equal(upstreams.GOOGLE_GEMINI_BASE_URL, "https://g.test/");
  assert.equal(upstreams.GROQ_API_BASE, "https://q.test/v1");
  assert.equal(env.ENABLE_TOOL_SEARCH, undefined);
});

Deno.test("a value that is no URL, and OpenAI's variables beside Azure's, are left as they are", async () => {
  const { env } = await planned({
    ANTHROPIC_BASE_URL: "gateway:4000",
    AZURE_OPENAI_ENDPOINT: "https://x.test/",
  });
  assert.deepEqual([env.ANTHROPIC_BASE_URL, env.ANTHROPIC_API_URL, env.OPENAI_BASE_URL], [
    undefined,
    undefined,
    undefined,
  ]);
  assert.match(env.AZURE_OPENAI_ENDPOINT, /^http:\/\/127.*\/$/);
});

Deno.test("paths that clients get wrong only because a variable is now set are mended", () => {
  const pathOf = (path, variables = {}) => findTarget(planRoutes(variables), path).path;
  assert.equal(pathOf("/anthropic/messages?beta=true"), "/v1/messages?beta=true");
  assert.equal(pathOf("/anthropic_base_url/messages", { ANTHROPIC_BASE_URL: "http://gw.test" }), "/messages");
  assert.equal(pathOf("/groq/openai/v1/openai/v1/chat/completions"), "/openai/v1/chat/completions");
});

Deno.test("a custom endpoint keeps the paths below it, and is announced once", async () => {
  await using gateway = await upstream();
  await using rig = await proxied(undefined, {
    files: {
      ".hindcast/config.yaml": "endpoints: [TEAM_URL, UNSET_URL]",
      ".env": `TEAM_URL=${gateway.url}/team/7`,
    },
  });
  for (const _ of [1, 2]) await post(`${rig.proxy.env.TEAM_URL}/chat/completions?x=1`);
  assert.equal(gateway.seen[0].url, "/team/7/chat/completions?x=1");
  assert.deepEqual(rig.notes, [`Recording calls to ${gateway.url}/team/7 (TEAM_URL).`]);
});

Deno.test("an endpoint that is unset or is no URL is refused by name", async () => {
  await assert.rejects(planned({}, {}, { endpoints: ["NOPE_URL"] }), /NOPE_URL is not set/);
  await assert.rejects(planned({ A: "localhost:1" }, {}, { endpoints: ["A"] }), /A is not an http/);
});

Deno.test("the bare proxy serves as a base URL too", async () => {
  await using claude = await upstream();
  await using rig = await proxied(undefined, { env: { ANTHROPIC_BASE_URL: `${claude.url}/gw` } });
  await post(`${rig.proxy.url}/v1/chat/completions`);
  await post(`${rig.proxy.url}/v1/messages`);
  assert.deepEqual([rig.model.seen[0].url, claude.seen[0].url], ["/v1/chat/completions", "/gw/v1/messages"]);
});

Deno.test("the proxy reaches only the upstreams that were configured", async () => {
  await using other = await upstream();
  await using rig = await proxied();
  const host = new URL(other.url).host;
  const statusOf = async (options) => (await post(rig.proxy.url, chatRequest(), options)).status;
  assert.equal(await statusOf({ path: `${other.url}/v1/chat/completions` }), 404);
  assert.equal(await statusOf({ path: `/${host}/x` }), 404);
  assert.equal(await statusOf({ path: `/llm_url//${host}/x`, headers: { host } }), 200);
  assert.equal(await statusOf({ path: "/llm_url/x", headers: { host: "rebound.test" } }), 403);
  assert.match(
    await (await rawRequest(rig.proxy.url, `CONNECT ${host} HTTP/1.1\r\n\r\n`)).text(),
    /^HTTP\/1.1 403/,
  );
  assert.deepEqual([other.seen.length, rig.model.seen.length], [0, 1]);
});

async function rawRequest(url, text) {
  const connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });
  await connection.write(new TextEncoder().encode(text));
  return new Response(connection.readable);
}

Deno.test("beyond loopback every request needs the token, which goes no further", async () => {
  await using rig = await proxied(undefined, { host: "0.0.0.0", intercept: true });
  const { port, pathname } = new URL(rig.chat);
  const token = pathname.split("/")[1];
  const local = `http://127.0.0.1:${port}`;
  assert.equal(token.length, 32);
  assert.equal((await post(local + pathname.replace(token, "wrong"))).status, 401);
  assert.equal((await post(`${local}/v1/chat/completions`)).status, 401);
  assert.equal((await post(local, "", { path: rig.model.url })).status, 407);
  assert.match(
    await (await rawRequest(local, `CONNECT 127.0.0.1:${rig.model.port} HTTP/1.1\r\n\r\n`)).text(),
    /^HTTP\/1.1 407/,
  );
  assert.equal((await post(local + pathname)).status, 200);
  assert.deepEqual(rig.model.seen.map(({ url }) => url), ["/v1/chat/completions"]);
  assert.ok(!(await rig.stored()).includes(token));
});

Deno.test("a port that is in use is refused in one line", async () => {
  await using taken = await upstream();
  await assert.rejects(planned({}, {}, { port: taken.port }), /port is in use/);
});

Deno.test("a proxy that is restarted with its own settings still set never calls itself", async () => {
  const first = await planned({ OPENAI_BASE_URL: "https://gw.test/v1" });
  const { ANTHROPIC_BASE_URL, OPENAI_BASE_URL } = first.env;
  const port = Number(new URL(first.url).port);
  const { upstreams } = await planned({ ANTHROPIC_BASE_URL }, {}, { port });
  assert.equal(upstreams.ANTHROPIC_BASE_URL, "https://api.anthropic.com/");
  await assert.rejects(planned({ OPENAI_BASE_URL }, {}, { port }), /OPENAI_BASE_URL points at this proxy/);
  assert.equal(findTarget(planRoutes({}), new URL(OPENAI_BASE_URL).pathname), undefined);
});
