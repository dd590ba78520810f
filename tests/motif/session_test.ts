import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { listSessions, scanMotif, showSession, startSession } from "../../mod.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";

const KEY = `sk-ant-api03-${"aB3x".repeat(20)}`;
const stuck = conversation(...Array(3).fill(["search", { query: "x" }, `Error: bad key ${KEY}`]));

Deno.test("a session saves its runs' artefacts and findings without secrets, and its name loads them", async () => {
  using folder = tempFolder({
    "logs/a.json": [{ role: "system", content: `Use ${KEY}.` }, ...stuck],
    "logs/b.json": conversation("Hi."),
    "logs/c.txt": "no log",
  });
  const options = { cwd: folder.path };
  const session = await startSession("logs", options);
  assert.match(session.name, /^[a-z]+-[a-z]+$/);
  assert.deepEqual([session.list.runs.length, session.scan.skipped.length], [2, 1]);
  const saved = readdirSync(session.folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile()
  )
    .map(({ parentPath, name }) => Deno.readTextFileSync(`${parentPath}/${name}`)).join();
  assert.ok(saved.includes("Use [REDACTED") && !saved.includes(KEY));

  const fresh = await scanMotif(session.name, undefined, options);
  assert.ok(fresh.hits.length > 0);
  assert.equal((await showSession(session.name, options)).scan.hits.length, fresh.hits.length);
  Deno.removeSync(`${session.folder}/findings.json`);
  assert.equal((await showSession(undefined, options)).scan.hits.length, fresh.hits.length);
});

Deno.test("only unseen runs are new, and sessions that start at once are all kept", async () => {
  using folder = tempFolder({ "logs/a.json": stuck, "logs/b.json": conversation("Hi.") });
  const cli = (...args) => hindcast([...args, "--json"], { cwd: folder.path });
  const started = await Promise.all([1, 2, 3].map(() => cli("session", "start", "logs/a.json")));
  assert.deepEqual(started.map(({ code }) => code), [0, 0, 0]);
  assert.deepEqual(listSessions({ cwd: folder.path }).sessions.map(({ runs }) => runs), [1, 1, 1]);
  const { list } = JSON.parse((await cli("session", "start", "logs", "--new")).stdout);
  assert.deepEqual(list.runs.map(({ id }) => id), ["b"]);
  const none = await cli("session", "start");
  assert.deepEqual([none.code, /no new runs/.test(none.stderr)], [2, true]);
});

Deno.test("a session that was killed while it wrote is finished by those who show it, with no draft left", async () => {
  using folder = tempFolder({ "logs/a.json": stuck, "logs/b.json": conversation("Hi.") });
  const options = { cwd: folder.path };
  const session = await startSession("logs", options);
  Deno.removeSync(`${session.folder}/findings.json`);
  Deno.renameSync(`${session.folder}/runs`, `${session.folder}/.runs-killed`);
  const shown = await Promise.all([1, 2, 3].map(() => showSession(session.name, options)));
  assert.deepEqual(shown.map(({ list }) => list.runs.length), [2, 2, 2]);
  assert.deepEqual(readdirSync(session.folder).sort(), ["findings.json", "runs", "session.json"]);
  assert.equal(readdirSync(`${session.folder}/runs`).length, 2);
});

testNeeding("mounts", "sessions may lie on a disk of their own", async () => {
  using folder = tempFolder({ "log.json": stuck });
  const script = 'mkdir -p .hindcast/sessions && mount -t tmpfs none .hindcast/sessions && "$@"';
  const args = ["-rm", "sh", "-c", script, "sh", ...cliCommand, "session", "start", "log.json"];
  const { code, stderr } = await new Deno.Command("unshare", { args, cwd: folder.path }).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
});

Deno.test("a session's commonest motif is the one that hit the most runs, whatever ranks first", async () => {
  const motif = (severity, text) => JSON.stringify({ description: text, severity, match: { text } });
  using folder = tempFolder({
    ".hindcast/motifs/rare/motif.yaml": motif("error", "Oops"),
    ".hindcast/motifs/usual/motif.yaml": motif("note", "Hi"),
    "logs/a.json": conversation("Hi. Oops."),
    "logs/b.json": conversation("Hi."),
  });
  const options = { cwd: folder.path };
  assert.equal((await startSession("logs", options)).scan.motifs[0].name, "rare");
  assert.equal(listSessions(options).sessions[0].commonest, "usual");
});
