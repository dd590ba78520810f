import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { loadTrajectory, scanMotif, testHint } from "../../mod.ts";
import { cliCommand } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const run = conversation(["edit", {}, "line\u2028separator"], "Done.");
const motif = (detect, head = "") =>
  `${head}\nexport default { name: "m", description: "d", detect: ${detect} };`;
const fine = { name: "fine", description: "", detect: (step) => step.index === 0 };
const at = (file) => `.hindcast/motifs/m/${file}`;

Deno.test("a motif file runs with its past, may import from its folder, and may print", async () => {
  using folder = tempFolder({
    [at("word.ts")]: 'export const word: string = "edit";',
    [at("motif.ts")]: motif(
      "(step, past) => (console.log(step.index), past.callOf(step)?.name === word && step.text)",
      'import { word } from "./word.ts";',
    ),
  });
  const printed = [];
  const { hits, errors } = await scanMotif(run, "m", {
    cwd: folder.path,
    onLog: (line) => printed.push(line),
  });
  assert.deepEqual([hits.map(({ step, note }) => [step, note]), errors], [[[2, "line separator"]], []]);
  assert.deepEqual(printed, ["m: 0", "m: 1", "m: 2", "m: 3"]);
});

Deno.test("a motif file and a hint file may import the signals, and no other package", async () => {
  const head = 'import { ledgerOf } from "@hindcast/toolkit/signals";';
  using folder = tempFolder({
    "motif.ts": motif("(step, past) => ledgerOf(past).attemptsOf(step)[0]?.kind", head),
    "hint.ts":
      `${head} export default { hint: "Test it.", when: (past) => ledgerOf(past).attempts.length > 0 };`,
    "other.ts": motif("() => Boolean(scanMotif)", 'import { scanMotif } from "@hindcast/toolkit";'),
  });
  const options = { cwd: folder.path };
  assert.deepEqual((await scanMotif(run, "motif.ts", options)).hits.map(({ note }) => note), ["write"]);
  assert.deepEqual((await testHint(run, "hint.ts", options)).firings.map(({ step }) => step), [3]);
  await assert.rejects(scanMotif(run, "other.ts", options), /did not load: .*"@hindcast\/toolkit"/);
});

Deno.test("a motif file reaches no network, environment, program or file outside its folder", async () => {
  let requests = 0;
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => (requests++, new Response()),
  );
  const url = `http://127.0.0.1:${server.addr.port}/x.js`;
  const attempts = [
    `await fetch("${url}"); const got = "sent";`,
    `import got from "${url}";`,
    'const got = Deno.env.get("PATH");',
    'const got = Deno.readTextFileSync("../../../.env");',
    'import got from "../../../.env" with { type: "text" };',
    'import got from "../../../private.json" with { type: "json" };',
    'import { got } from "../../../private.ts";',
    'Deno.writeTextFileSync("written", ""); const got = "wrote";',
    'new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(); const got = "ran";',
    'const got = Deno.readTextFileSync(new URL(import.meta.resolve("@hindcast/toolkit/signals")));',
    `import { scanMotif as got } from "${new URL("../../mod.ts", import.meta.url)}";`,
  ];
  using folder = tempFolder({
    ".env": "TOP=private-value",
    "private.json": '"private-value"',
    "private.ts": 'export const got = "private-value";',
    ...Object.fromEntries(
      attempts.map((head, index) => [`.hindcast/motifs/m${index}/motif.ts`, motif("() => got", head)]),
    ),
  });
  for (const index of attempts.keys()) {
    const { hits, errors } = await scanMotif(run, [fine, `m${index}`], { cwd: folder.path });
    assert.deepEqual(hits.map(({ motif }) => motif), ["fine"], attempts[index]);
    assert.match(errors[0].message, /did not load: .*reads only its own folder/, attempts[index]);
    assert.doesNotMatch(errors[0].message, /private-value/);
  }
  assert.equal(requests, 0);
  assert.ok(!existsSync(folder.at(".hindcast/motifs/m7/written")));
});

Deno.test("a symbolic link in, or as, a motif's folder is refused", async () => {
  const reader = motif('() => Deno.readTextFileSync("data/.env")');
  using folder = tempFolder({ ".env": "TOP=private-value", [at("motif.ts")]: reader, "motif.ts": reader });
  Deno.symlinkSync(folder.path, folder.at(at("data")));
  Deno.symlinkSync(folder.path, folder.at(".hindcast/motifs/linked"));
  for (const name of ["m", "linked"]) {
    await assert.rejects(scanMotif(run, name, { cwd: folder.path }), /is a symbolic link/);
  }
});

Deno.test("a loose motif file reads only itself", async () => {
  using folder = tempFolder({
    ".env": "TOP=private-value",
    "motif.ts": motif('() => Deno.readTextFileSync(".env")'),
  });
  const { hits, errors } = await scanMotif(run, "motif.ts", { cwd: folder.path });
  assert.deepEqual(hits, []);
  assert.match(errors[0].message, /Requires read access/);
});

Deno.test("a motif that hangs or exits is stopped, and the next run is scanned", async () => {
  const code =
    "(step) => { while (step.text === 'hang'); if (step.text === 'exit') Deno.exit(); return step.text === 'hit'; }";
  using folder = tempFolder({ [at("motif.ts")]: motif(code) });
  const runs = await Promise.all(
    ["hang", "hit", "exit", "hit"].map(async (text, index) => ({
      ...await loadTrajectory(conversation(text)),
      id: `r${index}`,
    })),
  );
  const { hits, errors } = await scanMotif(runs, "m", { cwd: folder.path, timeLimit: 1500 });
  assert.deepEqual(hits.map(({ trajectory }) => trajectory), ["r1"]);
  assert.deepEqual(errors.map(({ message }) => message), [
    "It was stopped at its time limit of 1.5 s.",
    "Its process ended.",
    "Not run: it hung or crashed 2 times.",
  ]);
});

Deno.test("what a motif file starts as it loads gets to finish", async () => {
  using folder = tempFolder({
    [at("motif.ts")]: motif("() => isReady", "let isReady = false; setTimeout(() => isReady = true);"),
  });
  const runs = Array(200).fill(await loadTrajectory(run));
  const { hits } = await scanMotif(runs, "m", { cwd: folder.path });
  assert.ok(hits.length > 0);
});

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A project with the motif `m`, and enough logs for a worker. */
function largeProject(code) {
  const logs = Array.from({ length: 1100 }, (_, place) => [`logs/${place}.json`, conversation("Hi.")]);
  return tempFolder({ [at("motif.ts")]: code, ...Object.fromEntries(logs) });
}

Deno.test("a motif that is edited as a shared scan starts is run in one version", async () => {
  const slowly = "{ for (const end = Date.now() + 2; Date.now() < end;); return 'first'; }";
  using folder = largeProject(motif(`() => ${slowly}`, "console.log('Loaded');"));
  const onLog = () => folder.write(at("motif.ts"), motif("() => 'second'"));
  const { hits, runs } = await scanMotif("logs", "m", { cwd: folder.path, onLog });
  assert.deepEqual([runs.length, new Set(hits.map(({ note }) => note))], [1100, new Set(["first"])]);
});

Deno.test("a scan that is shared among the cores leaves no process behind", async () => {
  using folder = largeProject(motif("() => false", "console.log(Deno.pid);"));
  const pids = [];
  await scanMotif("logs", "m", { cwd: folder.path, onLog: (line) => pids.push(Number(line.slice(3))) });
  assert.equal(pids.length, Math.min(2, navigator.hardwareConcurrency));
  assert.deepEqual(pids.filter(isRunning), []);
});

Deno.test("Ctrl-C on a scan ends a motif that hangs", { ignore: Deno.build.os !== "linux" }, async () => {
  using folder = tempFolder({
    "log.json": run,
    [at("motif.ts")]: motif("() => { console.log(Deno.pid); while (true); }"),
  });
  const [program, ...args] = [...cliCommand, "scan", "log.json"];
  const cli = spawn(program, args, { cwd: folder.path, detached: true });
  const [printed] = await once(cli.stderr, "data");
  const pid = Number(/m: (\d+)/.exec(printed)[1]);
  process.kill(-cli.pid, "SIGINT");
  await once(cli, "close");
  // An orphan that has ended stays listed until it is reaped.
  const isBusy = () => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/stat`).includes(") R ");
    } catch {
      return false;
    }
  };
  for (let waits = 0; waits < 100 && isBusy(); waits++) await sleep(50);
  const wasLeft = isBusy();
  if (wasLeft) process.kill(pid, "SIGKILL");
  assert.ok(!wasLeft);
});
