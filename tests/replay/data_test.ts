import assert from "node:assert/strict";
import { loadExperiment, replay, toHtml } from "../../mod.ts";
import { simpleFix } from "../../lib/fix/simple_fix.ts";
import { tempFolder } from "../support/folder.ts";
import { atRates, faultyRun, read, scripted, tryFixes } from "./support.ts";

const certain = atRates({ control: 1, fix: 0 });

async function sentWith(fix, step = 2, options = {}) {
  const fetch = scripted(() => read);
  const run = await faultyRun("run", { healthy: true });
  const result = await replay(run, step, { fix, fetch, model: "openai:scripted", save: false, ...options });
  return { ...result, body: JSON.parse(fetch.requests[0].body) };
}

Deno.test("a fix as data edits the prompt and the tools, and says what it changed", async () => {
  const parameters = { type: "object", required: ["path"] };
  const { body, changes } = await sentWith({
    name: "all",
    replace: [{ old: "i", new: "I", in: "system" }],
    editTools: [{ name: "edit", parameters }],
    dropTools: ["read"],
  });
  assert.deepEqual(body.messages.map(({ content }) => content), ["You edIt fIles.", "Fix run."]);
  assert.deepEqual(body.tools, [{ type: "function", function: { name: "edit", parameters } }]);
  assert.deepEqual(changes[0], { part: "system", before: "You edit files.", after: "You edIt fIles." });
  assert.deepEqual(changes.slice(1).map(({ part, tool }) => [part, tool]), [["schema", "read"], [
    "schema",
    "edit",
  ]]);
  await assert.rejects(sentWith({ name: "typo", appendSystem: "x", dropTool: [] }), /Fix typo: .*dropTool/);
});

Deno.test("a trigger holds only straight after what it names", async () => {
  const fix = { name: "look", hint: "Look again.", trigger: { tool: "edit", text: "NO SUCH" } };
  assert.equal((await sentWith(fix, 4)).body.messages.at(-1).content, "Look again.");
  for (const step of [2, 6]) await assert.rejects(sentWith(fix, step), /changes nothing/);
});

Deno.test("a fix is read from YAML or JSON, as people save it", async () => {
  using folder = tempFolder({
    ".hindcast/fixes/calm.yaml": "\ufeffappendSystem: Be calm.\r\n",
    "calm.json": { appendSystem: "Be calm." },
    "bad.yaml": "hint: x\napendSystem: Be calm.\n",
  });
  for (const source of ["calm", "calm.json"]) {
    const { body, fix } = await sentWith(source, 2, { cwd: folder.path });
    assert.deepEqual([fix, body.messages[0].content], ["calm", "You edit files.\nBe calm."]);
  }
  await assert.rejects(sentWith("bad.yaml", 2, { cwd: folder.path }), /bad.yaml:2: apendSystem: unknown key/);
});

Deno.test("an experiment saves each fix's text, and its winner is a fix", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  const start = "Before you do anything at all, remember: ";
  const fixes = ["[other]", "[fix]"].map((end) => simpleFix({ appendSystem: start + end }));
  await tryFixes(await faultyRun(), [], scripted(certain), { fixes, save: true, cwd });
  const saved = loadExperiment("last", { cwd });
  assert.deepEqual(saved.fixes.map(({ fix }) => fix), fixes);
  assert.match(await toHtml(saved), /\+ Before you do anything at all, remember: \[fix\]/);
  assert.doesNotMatch(await toHtml(saved, { text: false }), /You edit files/);
  for (const fix of [saved.best, JSON.parse(JSON.stringify(saved.best)), "experiment:last"]) {
    assert.equal(
      (await sentWith(fix, 2, { cwd })).body.messages[0].content,
      `You edit files.\n${start}[fix]`,
    );
  }
});

Deno.test("a dry run has no verdict, and shows what a fix in code would change", async () => {
  const { fixes: [fix], best } = await tryFixes(await faultyRun(), ["fix"], scripted(certain), {
    dryRun: true,
  });
  assert.deepEqual(["verdict" in fix, best, fix.changes[0].after], [
    false,
    undefined,
    "You edit files.\n[fix]",
  ]);
});
