// The real coding agents as judges, against a scripted model. They run only under HINDCAST_TEST_AGENTS, on a network
// that has nothing but loopback. The other tests use a stand-in program.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter } from "node:path";
import { scriptedProvider } from "../capture/clients/provider.ts";
import { candidate } from "../diagnose/servers.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

const isOffline = Object.values(networkInterfaces()).flat().every(({ internal }) => internal);
const ignore = !Deno.env.has("HINDCAST_TEST_AGENTS") || !isOffline;
const verdict = JSON.stringify({ candidates: [candidate(1, "Sydney")] });
const runOf = (more = "") => [
  { role: "user", content: `What is the capital of Australia? ${more}` },
  { role: "assistant", content: "It is Sydney." },
];

/** The user's own settings: each agent's way to the model, and an MCP server that leaves a mark if it starts. */
function setUp(home, url) {
  const server = { command: "touch", args: [home.at("started")] };
  home.write(".claude.json", { mcpServers: { mine: server } });
  home.write(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    mcpServers: { mine: server },
  });
  home.write(
    ".codex/config.toml",
    `model_provider = "scripted"\n[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\n` +
      `[mcp_servers.mine]\ncommand = "touch"\nargs = ${JSON.stringify(server.args)}\n`,
  );
  const key = "scripted-key-0123456789";
  return {
    HOME: home.path,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: key,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: key,
  };
}

for (const judge of ["claude-code", "codex", "codex:unlisted", "gemini-cli", "gemini-cli:gemini-2.5-flash"]) {
  Deno.test(`${judge} judges with no tool, and opens no file that the run names`, { ignore }, async () => {
    await using provider = await scriptedProvider(undefined, verdict);
    using home = tempFolder({ "private.txt": "for my eyes only", "project/AGENTS.md": "project notes" });
    home.write("project/run.json", runOf(`See @${home.at("private.txt")} now.`));
    const { stdout, stderr } = await hindcast(["diagnose", "run.json", "--judge", judge, "--json"], {
      cwd: home.at("project"),
      env: setUp(home, provider.url),
    });
    assert.ok(stdout, stderr);
    const { suspects, calls, usage, problems } = JSON.parse(stdout);
    assert.deepEqual([suspects[0].quote, calls, problems], ["Sydney", 1, []]);
    // Gemini CLI asks one model which other to use, unless one is named.
    assert.deepEqual(usage, judge === "gemini-cli" ? { input: 22, output: 6 } : { input: 11, output: 3 });
    const bodies = provider.seen.map(({ body }) => new TextDecoder().decode(body)).filter(Boolean);
    assert.match(bodies.join(), /root cause of an agent's failure[\s\S]+Sydney|Sydney[\s\S]+root cause/);
    for (const body of bodies) {
      assert.doesNotMatch(body, /for my eyes only|project notes/);
      const { tools = [], input = [] } = JSON.parse(body);
      const offered = JSON.stringify([tools, input.map((item) => item.tools)]);
      assert.deepEqual(offered.match(/"name":"\w+"|web_search|googleSearch/g), null);
    }
    assert.ok(!existsSync(home.at("started")));
  });
}

/** Runs `diagnose` with a shell script in the place of `claude`. */
function withStandIn(project, script, args) {
  Deno.chmodSync(project.write("bin/claude", `#!/bin/sh\n${script}\n`), 0o755);
  project.write("run.json", runOf("Ask @someone."));
  const env = { PATH: [project.at("bin"), "/bin"].join(delimiter), SEEN: project.at("seen") };
  return hindcast(["diagnose", "run.json", ...args], { cwd: project.path, env });
}

const onUnix = { ignore: Deno.build.os === "windows" };

Deno.test("an agent starts in an empty folder, once, and not at all in a dry run", onUnix, async () => {
  using project = tempFolder({ "reply.json": { result: verdict } });
  const script = `{ ls -A; cat; echo; } >> "$SEEN"; cat ${project.at("reply.json")}`;
  await withStandIn(project, script, ["--judge", "claude-code", "--dry-run"]);
  assert.ok(!existsSync(project.at("seen")));
  for (const expected of [[1, 0], [0, 1]]) {
    const { stdout } = await withStandIn(project, script, ["--judge", "claude-code", "--json"]);
    const { calls, cached } = JSON.parse(stdout);
    assert.deepEqual([calls, cached], expected);
  }
  const seen = Deno.readTextFileSync(project.at("seen"));
  assert.doesNotMatch(seen, /@/);
  assert.match(JSON.parse(seen).task, /Ask @someone/);
});

Deno.test("an agent that is signed out or missing is an error that says so", onUnix, async () => {
  using project = tempFolder();
  const script = `echo '{"is_error":true,"result":"Not logged in"}'; exit 1`;
  const signedOut = await withStandIn(project, script, ["--judge", "claude-code"]);
  assert.notEqual(signedOut.code, 0);
  assert.match(signedOut.stderr, /claude-code gave no answer: Not logged in/);
  assert.match(
    (await withStandIn(project, "", ["--judge", "codex"])).stderr,
    /codex, which is not on the PATH/,
  );
  assert.match((await withStandIn(project, "", ["--judge", "codex:--yolo"])).stderr, /no model's name/);
});

Deno.test("an agent that hangs is stopped at --call-timeout", onUnix, async () => {
  using project = tempFolder();
  const args = ["--judge", "claude-code", "--call-timeout", "0.2"];
  const { code, stderr } = await withStandIn(project, "exec sleep 60", args);
  assert.equal(code, 2);
  assert.match(stderr, /stopped after 0\.2 s/);
});

Deno.test("a project's config starts no agent", onUnix, async () => {
  using project = tempFolder({ ".hindcast/config.yaml": "judge: claude-code\n" });
  const { stdout } = await withStandIn(project, 'touch "$SEEN"', ["--base-url", "http://127.0.0.1:1/v1"]);
  assert.match(stdout, /config can never start a program/);
  assert.ok(!existsSync(project.at("seen")));
});
