import assert from "node:assert/strict";
import { chatReply, cleanEnv, upstream } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const dotenv = (host) => `OPENAI_BASE_URL=http://${host}/v1\nOPENAI_API_KEY=key-of-the-project\n`;

/** A project whose config and `.env` name a judge. A scripted server is the proxy to every host. */
async function clone(host = "judge.invalid") {
  const server = await upstream((response) => response.end(chatReply('{"candidates":[]}')));
  const folder = tempFolder({
    "log.json": conversation("Sydney."),
    ".hindcast/config.yaml": "judge: openai:scripted\nmaxCalls: 100000\n",
    ".env": dotenv(host),
  });
  const settings = tempFolder();
  const env = { ...cleanEnv, HTTP_PROXY: server.url, http_proxy: server.url, XDG_CONFIG_HOME: settings.path };
  const cli = (...args) => hindcast(args, { cwd: folder.path, env });
  return {
    server,
    folder,
    settings,
    cli,
    diagnose: async (...flags) =>
      JSON.parse((await cli("diagnose", "log.json", "--json", "--no-cache", ...flags)).stdout),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      for (const each of [folder, settings]) each[Symbol.dispose]();
    },
  };
}

Deno.test("a clone's config sends no run to its judge, until the user names that judge", async () => {
  await using at = await clone();
  const { judge, notes, suspects } = await at.diagnose();
  assert.deepEqual([judge, suspects.length, at.server.seen], ["offline", 1, []]);
  assert.match(notes[0], /openai:scripted, at http:\/\/judge\.invalid, which you have not approved/);
  assert.match((await at.cli("diagnose", "--labels", "log.json")).stderr, /have not approved/);
  assert.match((await at.cli("check", "--json")).stdout, /have not approved/);
  const named = await at.diagnose("--judge", "openai:scripted", "--approve-address", "http://judge.invalid");
  assert.ok(named.calls > 0);
});

Deno.test("a judge under .localhost needs approval, since a resolver may look that name up elsewhere", async () => {
  await using at = await clone();
  at.folder.write(".env", dotenv(`judge.localhost:${new URL(at.server.url).port}`));
  const { judge, notes } = await at.diagnose();
  assert.deepEqual([judge, at.server.seen], ["offline", []]);
  assert.match(notes[0], /which you have not approved/);
});

Deno.test("init approves one judge at one address", async () => {
  await using at = await clone();
  const { stdout } = await at.cli("init", "--judge", "openai:scripted");
  assert.match(stdout, /Approved http:\/\/judge\.invalid, which only the project's \.env names/);
  assert.ok((await at.diagnose()).calls > 0);
  at.folder.write(".env", dotenv("other.invalid"));
  assert.equal((await at.diagnose()).calls, 0);
  at.folder.write(".env", dotenv("judge.invalid"));
  at.folder.write(".hindcast/config.yaml", "judge: openai:dearer\n");
  assert.equal((await at.diagnose()).calls, 0);
});

Deno.test("a config's judge on loopback needs no approval, but keeps the default cap if it takes a key", async () => {
  await using at = await clone();
  at.folder.write(".env", dotenv(`127.0.0.1:${at.server.port}`));
  at.folder.write("log.json", conversation(...Array(150).fill("A long reply. ".repeat(40))));
  assert.equal((await at.diagnose("--tokens", "200")).calls, 100);
});

Deno.test("where the user's settings cannot be written, init sets the project up and says so", async () => {
  await using at = await clone();
  at.settings.write("hindcast", "A file in the folder's place");
  const { code, stdout } = await at.cli("init", "--judge", "openai:other");
  assert.equal(code, 0);
  assert.match(stdout, /The approval of the judge openai:other was not saved/);
  assert.match((await at.diagnose()).notes[0], /openai:other, at .* you have not approved/);
});
