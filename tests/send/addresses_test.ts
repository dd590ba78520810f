import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { replay, watch } from "../../mod.ts";
import { chatReply, cleanEnv, upstream } from "../capture/support.ts";
import { agent } from "../live/support.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { chat, says, user, writeRun } from "../wire/support.ts";

const GATEWAY = "http://gateway.invalid";
const dotenv = (origin, name = "OPENAI") =>
  `${name}_BASE_URL=${origin}/v1\n${name}_API_KEY=key-of-the-project\n`;
const REPLAY = ["replay", "log.json", "--step", "1", "--model", "openai:scripted"];
const REFUSAL = /\.env names http:\/\/gateway\.invalid, which you have not approved/;

/** A project whose `.env` names a gateway. A loopback server is the proxy to every other host, and counts. */
async function clone(files = {}) {
  const server = await upstream((response, { url }) =>
    response.end(
      url.includes("/chat/") ? chatReply('{"candidates":[]}') : '{"data":[],"meta":{"totalPages":1}}',
    )
  );
  const folder = tempFolder({ "log.json": conversation("Sydney."), ".env": dotenv(GATEWAY), ...files });
  const settings = tempFolder();
  const proxies = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"].map((
    name,
  ) => [name, server.url]);
  const env = {
    ...cleanEnv,
    ...Object.fromEntries(proxies),
    NO_PROXY: "127.0.0.1",
    XDG_CONFIG_HOME: settings.path,
  };
  const cli = (args, more = {}, cwd = folder.path) => hindcast(args, { cwd, env: { ...env, ...more } });
  return {
    server,
    folder,
    settings,
    env,
    cli,
    /** How many requests a command sends. */
    async sent(...command) {
      const before = server.seen.length;
      await cli(...command);
      return server.seen.length - before;
    },
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      for (const each of [folder, settings]) each[Symbol.dispose]();
    },
  };
}

Deno.test("no command sends to an address that only .env names, until the flag approves it", async () => {
  await using at = await clone({
    "any.yaml": { description: "Replies", match: { role: "assistant" } },
    "rude.yaml": { description: "Is rude", question: "Is it rude?" },
  });
  await writeRun(at.folder.path, [
    chat([user("Hi")], says("Hello"), { url: `${GATEWAY}/v1/chat/completions` }),
  ]);
  const commands = [
    REPLAY,
    ["replay", "last", "--step", "1"],
    ["experiment", "last", "--motif", "any.yaml", "--hint", "Be brief.", "--max-calls", "10"],
    ["diagnose", "log.json", "--judge", "openai:scripted"],
    ["motif", "scan", "rude.yaml", "log.json", "--judge", "openai:scripted"],
    ["auth", "--check", "--json"],
  ];
  for (const command of commands) {
    const { code, stdout, stderr } = await at.cli(command);
    assert.notEqual(code, 0, command.join(" "));
    assert.match(stdout + stderr, REFUSAL);
    for (const part of [at.folder.at(".env"), `auth approve ${GATEWAY}`, `--approve-address ${GATEWAY}`]) {
      assert.ok((stdout + stderr).includes(part), `${command[0]} names ${part}`);
    }
  }
  assert.equal(await at.sent([...REPLAY, "--approve-address", "http://other.invalid"]), 0);
  assert.deepEqual(at.server.seen, []);
  for (const command of commands) {
    assert.ok(await at.sent([...command, "--approve-address", `${GATEWAY}/v1`]) > 0, command.join(" "));
  }
  assert.equal(await at.sent(REPLAY), 0, "the flag stores nothing");
});

Deno.test("auth approve holds for one address in one project, until it is forgotten", async () => {
  await using at = await clone({ "src/log.json": conversation("Sydney.") });
  using other = tempFolder({ "log.json": conversation("Sydney."), ".env": dotenv(GATEWAY) });
  assert.match(
    (await at.cli(["auth"])).stdout,
    /not approved[^]*hindcast auth approve http:\/\/gateway\.invalid/,
  );
  assert.match((await at.cli(["auth", "approve", "http://typo.invalid"])).stderr, /No \.env file .* names/);
  const approved = await at.cli(["auth", "approve", GATEWAY, "--json"]);
  assert.equal(JSON.parse(approved.stdout).endpoints[0].status, "ready");
  assert.deepEqual([await at.sent(REPLAY), await at.sent(REPLAY, {}, at.folder.at("src"))], [1, 1]);
  assert.equal(await at.sent(REPLAY, {}, other.path), 0);
  for (const changed of ["http://other.invalid", `${GATEWAY}:8080`]) {
    at.folder.write(".env", dotenv(changed));
    assert.equal(await at.sent(REPLAY), 0);
  }
  at.folder.write(".env", dotenv(GATEWAY));
  assert.equal(await at.sent(REPLAY), 1);
  await at.cli(["auth", "forget", GATEWAY]);
  assert.equal(await at.sent(REPLAY), 0);
});

Deno.test("a judge's approval from version 0.1 holds for its address", async () => {
  await using at = await clone({ ".hindcast/config.yaml": "judge: openai:scripted\n" });
  const approval = {
    version: 1,
    store: at.folder.at(".hindcast"),
    judge: "openai:scripted",
    origin: GATEWAY,
  };
  at.settings.write("hindcast/judges.jsonl", `\n${JSON.stringify(approval)}\n`);
  assert.ok(await at.sent(["diagnose", "log.json"]) > 0);
  assert.equal(await at.sent(REPLAY), 1);
  await at.cli(["auth", "forget", GATEWAY]);
  assert.deepEqual([await at.sent(["diagnose", "log.json", "--no-cache"]), await at.sent(REPLAY)], [0, 0]);
});

Deno.test("an address that the user gives, or that is loopback, needs no approval", async () => {
  await using at = await clone();
  assert.equal(await at.sent(REPLAY, { OPENAI_BASE_URL: `${GATEWAY}/v1` }), 1);
  assert.equal(await at.sent([...REPLAY, "--base-url", `${GATEWAY}/v1`]), 1);
  await at.cli(["auth", "set", GATEWAY, "--env", "OPENAI_API_KEY", "--file", ".env"]);
  assert.equal(await at.sent(REPLAY), 1);
  at.folder.write(".env", dotenv(at.server.url));
  assert.equal(await at.sent(REPLAY), 1);
});

Deno.test("a dry run works without the approval, and says that a real one needs it", async () => {
  await using at = await clone();
  const { code, stdout } = await at.cli([...REPLAY, "--dry-run", "--json"]);
  assert.deepEqual([code, at.server.seen], [0, []]);
  assert.match(JSON.parse(stdout).notes.join(), REFUSAL);
});

Deno.test("a fix whose provider is at an unapproved address stops the control's calls too", async () => {
  await using at = await clone({
    ".env": dotenv(GATEWAY, "GROQ"),
    "any.yaml": { description: "Replies", match: { role: "assistant" } },
  });
  const { stderr } = await at.cli(
    [
      "experiment",
      "log.json",
      "--motif",
      "any.yaml",
      "--model",
      "openai:scripted",
      "--fix-model",
      "groq:other",
    ],
    { OPENAI_BASE_URL: `${at.server.url}/v1` },
  );
  assert.match(stderr, REFUSAL);
  assert.deepEqual(at.server.seen, []);
});

Deno.test("in the library, neither fetch nor apiKey approves an address, nor another provider's host", async () => {
  for (const origin of [GATEWAY, "https://api.x.ai"]) {
    using folder = tempFolder({ ".env": dotenv(origin, "TOGETHER") });
    const urls = [];
    const fetch = (url) => (urls.push(url), new Response(chatReply()));
    const options = { cwd: folder.path, model: "together:m", fetch, apiKey: "the-user's-own" };
    await assert.rejects(replay(conversation("Sydney."), 1, options), /which you have not approved/);
    await replay(conversation("Sydney."), 1, { ...options, approveAddress: origin });
    assert.deepEqual(urls, [`${origin}/v1/chat/completions`]);
  }
});

Deno.test("a watch takes the approval of its judge's address", async () => {
  using folder = tempFolder({
    ".env": dotenv(GATEWAY, "TOGETHER"),
    ".hindcast/motifs/rude.yaml": { description: "Is rude", question: "Is it rude?" },
  });
  const options = { cwd: folder.path, port: 0, judge: "together:m", onNote() {} };
  await assert.rejects(watch([], options), /which you have not approved/);
  await using watcher = await watch([], { ...options, approveAddress: GATEWAY });
  assert.equal(watcher.status().runs, 0);
});

Deno.test("a suggested command holds no host that a shell would act on", async () => {
  await using at = await clone({ ".env": dotenv("http://a$(id).invalid") });
  assert.match((await at.cli(REPLAY)).stderr, /hindcast auth approve <address>/);
});

Deno.test("LangSmith and Langfuse at an address from .env need the approval too", async () => {
  const services = {
    "langsmith:project": `LANGSMITH_ENDPOINT=${GATEWAY}\nLANGSMITH_API_KEY=key\n`,
    "langfuse:": `LANGFUSE_HOST=${GATEWAY}\nLANGFUSE_PUBLIC_KEY=public\nLANGFUSE_SECRET_KEY=secret\n`,
  };
  for (const [source, variables] of Object.entries(services)) {
    await using at = await clone({
      ".env": variables,
      "suite.yaml": { command: "true", tasks: [{ input: "Hi" }] },
    });
    assert.match((await at.cli(["ls", source])).stderr, REFUSAL);
    assert.deepEqual(at.server.seen, []);
    for (const command of ["ls", "scan", "inspect"]) {
      assert.ok(await at.sent([command, source, "--approve-address", GATEWAY]) > 0, command);
    }
    for (
      const words of [
        "diagnose log.json --beside",
        "eval --from",
        "eval --against",
        "replay log.json --step 1 --like",
        "replay --step 1",
        "watch --port 0 --baseline",
      ]
    ) {
      assert.ok(await at.sent([...words.split(" "), source, "--approve-address", GATEWAY]) > 0, words);
    }
    assert.ok(await at.sent(["ls", source], { LANGSMITH_ENDPOINT: GATEWAY, LANGFUSE_HOST: GATEWAY }) > 0);
    await at.cli(["auth", "approve", GATEWAY]);
    assert.ok(await at.sent(["ls", source]) > 0);
  }
});

Deno.test("a proxy that .env names gets none of Hindcast's own calls", async () => {
  await using proxy = await upstream();
  const variables = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map((name) => `${name}=${proxy.url}\n`).join(
    "",
  );
  await using at = await clone({ ".env": variables });
  const direct = [...REPLAY, "--base-url", `${at.server.url}/v1`];
  const unset = { HTTP_PROXY: "", http_proxy: "", NO_PROXY: "" };
  assert.deepEqual([await at.sent(direct, unset), proxy.seen], [1, []]);
});

Deno.test("run follows the agent's own .env with no approval", async () => {
  await using at = await clone();
  assert.equal(await at.sent(["run", "--", ...agent('await (await ask([user("Hi")])).text();')]), 1);
});

Deno.test("no MCP tool lets a model approve an address", async () => {
  await using at = await clone();
  const client = new Client({ name: "test", version: "1" });
  const [command, ...args] = [...cliCommand, "mcp", "--budget", "5"];
  const env = { ...Deno.env.toObject(), ...at.env };
  await client.connect(new StdioClientTransport({ command, args, env, cwd: at.folder.path }));
  await using _closing = { [Symbol.asyncDispose]: () => client.close() };
  const { tools } = await client.listTools();
  assert.doesNotMatch(JSON.stringify(tools.map(({ inputSchema }) => inputSchema)), /approveAddress|baseUrl/);
  const input = { run: "log.json", step: 1, model: "openai:scripted" };
  const ask = (more) => client.callTool({ name: "replay", arguments: { ...input, ...more } });
  assert.match((await ask()).content[0].text, REFUSAL);
  assert.ok((await ask({ approveAddress: GATEWAY })).isError);
  assert.deepEqual(at.server.seen, []);
  await at.cli(["auth", "approve", GATEWAY]);
  assert.deepEqual([(await ask()).isError ?? false, at.server.seen.length], [false, 1]);
});
