import assert from "node:assert/strict";
import { agent, cleanEnv, until, upstream } from "../capture/support.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { chat, completion, system, user, writeRun } from "../wire/support.ts";
import { edit, read, tools } from "./support.ts";

const files = {
  ".hindcast/motifs/blind-edit/motif.ts": `export default {
    name: "blind-edit",
    description: "Edits before reading",
    detect: (step) => step.toolCalls.some((call) => call.name === "edit"),
  };`,
  ".hindcast/fixes/careful.ts":
    'export default { name: "careful", system: (text) => text + " Read first." };',
  "nosy.ts": 'export default { name: "nosy", system: () => Deno.env.get("PATH") };',
};

/** A project with one captured blind edit, and a scripted model that reads first only when told to. */
async function project(answers = Infinity) {
  const folder = tempFolder(files);
  const model = await upstream((response, { body }) => {
    if (answers-- > 0) response.end(JSON.stringify(completion(body.includes("Read first") ? read : edit)));
  });
  await writeRun(folder.path, [
    chat([system("Be quick."), user("Go")], edit, { tools, url: `${model.url}/v1/chat/completions` }),
  ]);
  return {
    model,
    cwd: folder.path,
    cli: (...args) => hindcast(args, { cwd: folder.path }),
    [Symbol.asyncDispose]: () => model[Symbol.asyncDispose]().finally(folder[Symbol.dispose]),
  };
}

Deno.test("replay shows fresh replies beside the original, and a fix file runs isolated", async () => {
  await using setup = await project();
  const shown = await setup.cli(
    "replay",
    "last",
    "--step",
    "2",
    "--replace",
    "Be quick.",
    "- Read first. $&",
    "-n",
    "2",
  );
  assert.match(shown.stdout, /0 of 2 fresh replies[^]*edit[^]*read/);
  assert.equal(JSON.parse(setup.model.seen[0].body).messages[0].content, "- Read first. $&");
  const [nosy, idle] = await Promise.all(
    [["--fix", "nosy.ts"], ["--replace", "absent", "x"]].map((flags) =>
      setup.cli("replay", "last", "--step", "2", ...flags)
    ),
  );
  assert.deepEqual([nosy.code, idle.code, setup.model.seen.length], [2, 2, 2]);
  assert.match(idle.stderr, /changes nothing/);
});

Deno.test("each edit flag that changes nothing is named, though another applies", async () => {
  await using setup = await project();
  const working = ["--drop-tool", "edit", "--replace", "quick", "slow"];
  const idle = ["absent", "x", "--drop-tool", "raed", "--hint", "", "--fix-model", "scripted"];
  const commands = [["replay", "last", "--step", "2"], [
    "experiment",
    "last",
    "--motif",
    "blind-edit",
    "--dry-run",
  ]];
  for (const command of commands) {
    const notesOf = async (...flags) =>
      JSON.parse((await setup.cli(...command, "--json", ...flags)).stdout).notes;
    assert.deepEqual(await notesOf(...working), []);
    const notes = await notesOf(...working, ...idle);
    assert.deepEqual(notes.slice(0, 3), [
      '--replace "absent" changed no text.',
      "--drop-tool raed matched no tool. The tools are read, edit.",
      "--hint is empty, and changed nothing.",
    ]);
    assert.match(notes[3], /scripted is asked anyway/);
  }
});

Deno.test("run names an edit flag that changed no live call", async () => {
  await using setup = await project();
  const args = ["run", "--append-system", "Be kind.", "--drop-tool", "raed", "--", ...agent("await chat();")];
  const env = { ...cleanEnv, OPENAI_BASE_URL: `${setup.model.url}/v1` };
  assert.match((await hindcast(args, { cwd: setup.cwd, env })).stderr, /--drop-tool raed matched no tool/);
});

Deno.test("experiment exits 1 under --fail unless a fix won, and its results can be opened again", async () => {
  await using setup = await project();
  const run = (...flags) => setup.cli("experiment", "last", "--motif", "blind-edit", "--fail", ...flags);
  const [won, lost] = await Promise.all([run("--fix", "careful", "--json"), run("--hint", "Good luck.")]);
  const { id, fixes } = JSON.parse(won.stdout);
  assert.deepEqual([won.code, fixes[0].verdict, lost.code], [0, "improved", 1]);
  assert.match(lost.stdout, /hint "Good luck.": inconclusive[^]*more calls/);
  const [list, shown] = await Promise.all([
    setup.cli("experiment", "--list"),
    setup.cli("experiment", "--show", id),
  ]);
  assert.match(list.stdout, /careful improved/);
  assert.match(shown.stdout, /careful works on these steps/);
});

Deno.test("experiment --continue needs only the id, and opens a fix's file again", async () => {
  await using setup = await project();
  await setup.cli("experiment", "--motif", "blind-edit", "--fix", "careful", "--max-calls", "4");
  const { code, stdout } = await setup.cli("experiment", "--continue", "last", "--fail");
  assert.deepEqual([code, setup.model.seen.length], [0, 12]);
  assert.match(stdout, /careful works[^]*\+ Be quick. Read first./);
});

Deno.test({ name: "Ctrl-C prints what was learned", ignore: Deno.build.os === "windows" }, async () => {
  await using setup = await project(4);
  const args = ["experiment", "--motif", "blind-edit", "--fix", "careful", "--concurrency", "1", "--json"];
  const options = { args: [...cliCommand.slice(1), ...args], cwd: setup.cwd, stdout: "piped" };
  const child = new Deno.Command(cliCommand[0], options).spawn();
  await until(() => setup.model.seen.length === 5);
  child.kill("SIGINT");
  const { code, stdout } = await child.output();
  const { stopped, fixes, saved } = JSON.parse(new TextDecoder().decode(stdout));
  assert.deepEqual([code, stopped, fixes[0].pairs], [130, "aborted", 2]);
  assert.equal(Deno.readTextFileSync(saved).split("\n").filter(Boolean).length, 4);
});
