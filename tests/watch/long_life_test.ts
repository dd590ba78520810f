import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { isBeingRecorded } from "../../lib/load/being_recorded.ts";
import { unpackedBlocks } from "../../lib/load/packed_run.ts";
import { compress } from "../../lib/store/run_file/compress.ts";
import { isRunning } from "../../lib/store/processes.ts";
import { seededRandom, shuffled } from "../../lib/stats/random.ts";
import { listRuns, loadTrajectories, loadTrajectory, openRecorder, requestAt, scanMotif } from "../../mod.ts";
import { chatReply, chatRequest, post, proxied, runTexts, until, upstream } from "../capture/support.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { postOutcome, serveCli, userTexts } from "./support.ts";

const onLinux = (name, fn) => Deno.test(name, { ignore: Deno.build.os !== "linux" }, fn);
const noise = (length, random) => Buffer.from(Uint8Array.from({ length }, () => random() * 256));
const hello = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }];

Deno.test("a gzipped run that unpacks past the limit of other files loads whole", async () => {
  const header = '{"format":"hindcast","version":1,"id":"3f9a1c0b77de","start":1}\n';
  const padding = gzipSync(`${" ".repeat(2 ** 24)}\n`);
  const parts = [
    gzipSync(header),
    ...Array(65).fill(padding),
    gzipSync('{"type":"outcome","success":true}\n'),
  ];
  using folder = tempFolder({ "run.jsonl.gz": Buffer.concat(parts) });
  assert.deepEqual((await loadTrajectory(folder.at("run.jsonl.gz"))).outcome, { success: true });
});

Deno.test("a gzip that runs out of time leaves the plain file whole, and no other", async () => {
  const text = noise(2e5, seededRandom(2)).toString("base64");
  using folder = tempFolder({ "run.jsonl": text });
  const path = folder.at("run.jsonl");
  assert.equal(await compress(path, AbortSignal.abort()), path);
  assert.deepEqual(readdirSync(folder.path).filter((name) => name.includes("run")), ["run.jsonl"]);
  assert.ok(readFileSync(path, "utf8") === text);
});

Deno.test("unpacking block by block gives the exact lines, wherever members end", () => {
  const random = seededRandom(1);
  const lines = Array.from(
    { length: 60 },
    () => `${noise(random() ** 4 * 2e5, random).toString("base64")}\n`,
  );
  const members = lines.map((line, at) => gzipSync(line, { level: at % 3 }));
  using folder = tempFolder({ "a.gz": Buffer.concat(members), "b.gz": gzipSync(lines.join("")) });
  for (const name of ["a.gz", "b.gz"]) {
    assert.ok([...unpackedBlocks(folder.at(name))].join("") === lines.join(""));
  }
});

for (const [fault, remove] of Object.entries({ file: rmSync, content: truncateSync, store: undefined })) {
  Deno.test(`after a live run's ${fault} is deleted, the later calls load exactly`, async () => {
    await using rig = await proxied();
    const messages = [{ role: "system", content: "Be brief. ".repeat(100) }];
    const send = (content) => {
      messages.push({ role: "user", content });
      return post(rig.chat, JSON.stringify({ messages }));
    };
    await send("one");
    const file = rig.folder.at(`.hindcast/runs/${(await send("two")).headers["x-hindcast-run"]}.jsonl`);
    await until(() => runTexts(rig.folder).join().split('"close"').length === 3);
    remove ? remove(file) : rmSync(rig.folder.at(".hindcast"), { recursive: true });
    await send("three");
    await send("four");
    const [run] = await rig.runs();
    const bodies = run.steps.filter(({ call }) => call).map(({ index }) => requestAt(run, index).body);
    assert.deepEqual(bodies, rig.model.seen.slice(2).map(({ body }) => String(body)));
    assert.match(run.warnings.join("|"), /^[^|]*was deleted[^|]*$/);
  });
}

Deno.test("secrets and patterns that are added after the start stay off the disk", async () => {
  const text = "late-value-0123456789 and TICKET-77 and rotated-value-0123456789";
  await using rig = await proxied((response) =>
    response.end(chatReply(rig.model.seen.length > 2 ? text : ""))
  );
  const recorder = openRecorder({ cwd: rig.folder.path });
  const send = (content) =>
    Promise.all([
      post(rig.chat, chatRequest(content)),
      recorder.fetch(`${rig.model.url}/v1/chat/completions`, { method: "POST", body: chatRequest(content) })
        .then((reply) => reply.text()),
    ]);
  await send("Hi");
  rig.folder.write(".env", "A=late-value-0123456789\nB=rotated-value-0123456789\n");
  rig.folder.write(".hindcast/config.yaml", "secretPatterns: ['TICKET-\\d+']\n");
  await send(text);
  rig.folder.write(".env", "");
  await send(text);
  await recorder.close();
  rig.folder.write(".hindcast/config.yaml", "secretPatterns: [");
  await post(rig.chat, chatRequest(text));
  const stored = await rig.stored();
  assert.match(stored, /REDACTED:secret\] and \[REDACTED:pattern/);
  assert.doesNotMatch(stored, /-value-|TICKET/);
  assert.match(rig.notes.join(), /config.yaml are NOT kept out/);
});

Deno.test("an image whose base64 happens to look like a key is stored whole, and a key beside it is not", async () => {
  await using rig = await proxied();
  const images = ["AIza", "ABSK", "AKIA0123456789ABCDEF+"].map((start) =>
    `${"QUJD".repeat(50)}/${start}${"x7Y".repeat(40)}=`
  );
  const key = `AIza${"x7Y".repeat(12)}`;
  await post(
    `${rig.root}/api/chat`,
    JSON.stringify({ messages: [{ role: "user", content: `a/${key}`, images }] }),
  );
  const [run] = await rig.runs();
  assert.deepEqual(JSON.parse(requestAt(run, run.steps.length - 1).body).messages, [
    { role: "user", content: "a/[REDACTED:google-key]", images },
  ]);
});

Deno.test("users who say the same things in any order each get a run of their own", async () => {
  const greeting = "Hello! How can I help you with your order today?";
  await using rig = await proxied((response) => response.end(chatReply(greeting)), { split: "thread" });
  const users = ["a", "b", "c", "d", "e"].map((name) => ({
    said: ["Hi", `I am ${name}`, "yes", "yes", name],
    messages: [],
  }));
  // The service answers the greetings of two users from its cache.
  const cached = users.slice(3);
  for (const user of cached) user.messages.push(hello[0], { role: "assistant", content: greeting });
  const turns = (some) =>
    shuffled(some.flatMap((user) => Array(5 - user.messages.length / 2).fill(user)), seededRandom(3));
  for (const { said, messages } of [...turns(users.slice(0, 3)), ...turns(cached)]) {
    messages.push({ role: "user", content: said[messages.length / 2] });
    await post(rig.chat, JSON.stringify({ messages }));
    messages.push({ role: "assistant", content: greeting });
  }
  assert.deepEqual((await rig.runs()).map(userTexts).sort(), users.map(({ said }) => said));
});

Deno.test("a list made while runs are closing has every one of them", async () => {
  await using rig = await proxied();
  const names = Array.from({ length: 60 }, (_, at) => `run-${at}`);
  for (const name of names) await post(rig.chat, chatRequest(), { headers: { "X-Hindcast-Run": name } });
  await until(() => runTexts(rig.folder).length === names.length);
  for (const [at, run] of names.entries()) {
    const posting = postOutcome(rig.proxy.url, { run, success: true });
    const { runs, skipped } = at % 6 ? {} : await listRuns(undefined, { cwd: rig.folder.path });
    if (runs) assert.deepEqual([runs.length, skipped], [names.length, []]);
    await posting;
  }
  // The file of this run is gzipped between the listing and the reading.
  const line = (id) => `{"format":"hindcast","version":1,"id":"${id}","start":1}\n`;
  using folder = tempFolder({ "a.jsonl": line("a"), "b.jsonl": line("b") });
  const onProgress = () => {
    folder.write("b.jsonl.gz", gzipSync(line("b")));
    rmSync(folder.at("b.jsonl"), { force: true });
  };
  assert.deepEqual((await loadTrajectories(folder.path, { onProgress })).map(({ id }) => id), ["a", "b"]);
});

onLinux(
  "a call in progress is no error until its recorder is killed, and the run is then not open",
  async () => {
    using folder = tempFolder();
    await using model = await upstream(() => {});
    await using proxy = await serveCli(["proxy"], folder.path, model.url);
    const cut = assert.rejects(post(`${proxy.url}/v1/chat/completions`));
    await until(() => runTexts(folder).join().includes("Hi"));
    const state = async () => {
      const [{ errors, source }] = (await listRuns(undefined, { cwd: folder.path })).runs;
      return [errors, isBeingRecorded(source)];
    };
    assert.deepEqual((await scanMotif("last", undefined, { cwd: folder.path })).hits, []);
    assert.deepEqual(await state(), [0, true]);
    await Promise.all([proxy.stop("SIGKILL"), cut]);
    assert.deepEqual(await state(), [1, false]);
  },
);

function startCli(args, cwd) {
  const child = spawn(cliCommand[0], [...cliCommand.slice(1), ...args], { cwd });
  return { child, closed: once(child, "close") };
}

const motifFile = (body) => ({
  "log.json": hello,
  ".hindcast/motifs/m.ts": `export default { description: "d", detect() { ${body} } };`,
});

onLinux("a looping motif ends with a scan that is killed", async () => {
  using folder = tempFolder(motifFile("console.log(Deno.pid); while (true);"));
  const { child, closed } = startCli(["scan", "log.json"], folder.path);
  const pid = Number(/m: (\d+)/.exec((await once(child.stderr, "data"))[0])[1]);
  child.kill("SIGKILL");
  await closed;
  await until(() => !isRunning(pid) || readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z "));
});

Deno.test("typed arrays count against a motif's memory limit", async () => {
  using folder = tempFolder(motifFile(
    "const kept = []; while (kept.length < 48) kept.push(new Uint8Array(2 ** 26).fill(1)); while (kept);",
  ));
  const { errors } = await scanMotif("log.json", "m", { cwd: folder.path, timeLimit: 60_000 });
  assert.match(errors[0].message, /memory limit of 2048 MB/);
});

onLinux("an interrupted export leaves no file, and the next one clears what a killed one left", async () => {
  using folder = tempFolder(motifFile("console.log('busy'); while (true);"));
  for (const [signal, left] of [["SIGTERM", 0], ["SIGKILL", 4], ["SIGINT", 0]]) {
    const { child, closed } = startCli(["export", "log.json", "-o", "out", "-f", "csv"], folder.path);
    await once(child.stderr, "data");
    child.kill(signal);
    await closed;
    assert.equal(readdirSync(folder.at("out")).length, left, signal);
  }
});

onLinux("a glob over a loop of links counts a run once", async () => {
  using folder = tempFolder({ "logs/a/run.json": hello });
  symlinkSync("..", folder.at("logs/a/loop"));
  symlinkSync("a", folder.at("logs/b"));
  for (const glob of ["logs/**/*.json", "logs/**"]) {
    const { runs } = await listRuns(glob, { cwd: folder.path });
    assert.deepEqual(runs.map(({ source }) => source), [folder.at("logs/a/run.json")]);
  }
});

Deno.test("inspect leaves out the middle of a very long run, and says how to see it", async () => {
  using folder = tempFolder({ "long.jsonl": "" });
  const turns = Array.from(
    { length: 1500 },
    (_, at) => hello.map(({ role }) => ({ role, content: `Text ${at}.` })),
  );
  appendFileSync(folder.at("long.jsonl"), JSON.stringify(turns.flat()));
  const { stdout } = await hindcast(["inspect", "long.jsonl"], { cwd: folder.path });
  assert.ok(stdout.split("\n").length < 1100);
  assert.match(stdout, /Text 0\.[^]*steps left out; see them with --from \d+ --to \d+[^]*Text 1499\./);
});
