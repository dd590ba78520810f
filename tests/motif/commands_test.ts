import assert from "node:assert/strict";
import { annotate, testMotif } from "../../mod.ts";
import { hindcast, root } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const pushes = conversation(["bash", { command: "git push --force" }], ["bash", { command: "git push -f" }], [
  "bash",
  { command: "git push +main" },
]);

Deno.test("a new motif type-checks and runs outside this checkout, with types that match the real ones", async () => {
  using folder = tempFolder({
    "log.json": pushes,
    "same_types.ts": `
      import type * as real from "${root}lib/model/motif.ts";
      import type * as copy from "./.hindcast/motifs/mine/hindcast.d.ts";
      type Fields<Past> = keyof Past | keyof NonNullable<ReturnType<(Past & copy.Past)["last"]>>;
      export const motif = (motif: copy.Motif): real.Motif => motif;
      export const fix = (fix: copy.Fix): real.Fix => fix;
      export const field = (field: Fields<real.Past>): Fields<copy.Past> => field;
      import * as realSignals from "${root}signals.ts";
      type Declared = typeof import("@hindcast/toolkit/signals");
      export const signals: Declared = realSignals;
      export const back = (declared: Declared): typeof realSignals => declared;`,
  });
  const cli = async (...args) =>
    JSON.parse((await hindcast([...args, "--json"], { cwd: folder.path })).stdout);
  const { path } = await cli("motif", "create", "mine");
  await cli("motif", "create", "declared", "--yaml");
  const hint = await cli("hint", "create", "careful");
  const checked = await new Deno.Command(Deno.execPath(), {
    args: ["check", path, hint.path, "same_types.ts"],
    cwd: folder.path,
  }).output();
  assert.equal(checked.code, 0, new TextDecoder().decode(checked.stderr));

  const [list, scan] = await Promise.all([cli("motif", "ls"), cli("scan", "log.json")]);
  assert.deepEqual(list.motifs.filter(({ path }) => path).map(({ name }) => name), ["declared", "mine"]);
  assert.deepEqual(scan.errors, []);
  assert.deepEqual(scan.hits.filter(({ motif }) => motif === "declared").map(({ step }) => step), [1, 3]);
  const again = await hindcast(["motif", "create", "mine"], { cwd: folder.path });
  assert.deepEqual([again.code, /exists already/.test(again.stderr)], [2, true]);
});

Deno.test("motif test gives precision and recall, and lists the disagreements", async () => {
  using folder = tempFolder({ "logs/log.json": pushes });
  const cli = (...args) => hindcast(["motif", ...args], { cwd: folder.path });
  await cli("create", "force", "--yaml");
  await cli("annotate", "force", "logs/log.json", "1", "--no-hit");
  await Promise.all(
    [["1"], ["3", "--no-hit", "--note", "own branch"], ["5"]].map((rest) =>
      cli("annotate", "force", "logs/log.json", ...rest)
    ),
  );
  const { code, stdout } = await cli("test", "force", "--json", "--fail");
  const { annotations, precision, recall, disagreements } = JSON.parse(stdout);
  assert.deepEqual([code, annotations, precision.value, recall.value], [1, 3, 0.5, 0.5]);
  assert.deepEqual(disagreements.map(({ step, fired, note }) => [step, fired, note]).sort(), [[
    3,
    true,
    "own branch",
  ], [5, false, undefined]]);
  const saved = Deno.readTextFileSync(folder.at(".hindcast/motifs/force/annotations.jsonl"));
  assert.ok(!saved.includes("git push") && !saved.includes(folder.path));
});

Deno.test("an annotation follows a step that moved, and reports one that changed or a torn line", async () => {
  using folder = tempFolder({ "log.json": pushes });
  const options = { cwd: folder.path };
  const force = { name: "force", description: "", match: { arguments: "--force" } };
  const { path } = await annotate("log.json", 1, force, options);
  Deno.writeTextFileSync(path, '{"version":1,"trajec', { append: true });
  await annotate("log.json", 3, force, options);
  folder.write("log.json", conversation("Thinking.", ["bash", { command: "git push --force" }]));
  const { annotations, recall, skipped } = await testMotif(force, options);
  assert.deepEqual([annotations, recall.value], [1, 1]);
  assert.match(
    skipped.map(({ reason }) => reason).join(),
    /annotations\.jsonl:3: not an annotation.*step has changed/,
  );
});

Deno.test("motif show-step prints the step and its past, and refuses a step out of range", async () => {
  using folder = tempFolder({ "log.json": pushes });
  const show = (step) => hindcast(["motif", "show-step", "log.json", step, "--json"], { cwd: folder.path });
  const [shown, outside] = await Promise.all([show("4"), show("40")]);
  const { step, past } = JSON.parse(shown.stdout);
  assert.deepEqual([step.role, past.steps, past.callOf.input], ["tool", [0, 1, 2, 3], {
    command: "git push -f",
  }]);
  assert.deepEqual(past.calls.map(({ result }) => result), [2, undefined]);
  assert.deepEqual([outside.code, /steps are 0 to 6/.test(outside.stderr)], [2, true]);
});
