import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { display, looping } from "../views/support.ts";

/** Its own motif fires on `new.json`, where the one that it has switched off would too. */
function project() {
  return tempFolder({
    ".hindcast/config.yaml": "disabledMotifs: [repeated-call]",
    ".hindcast/motifs/gives-up.ts":
      'export default { description: "Gives up", severity: "error", detect: ({ text }) => /gave up/.test(text) };',
    "old.json": conversation("Found it."),
    "new.json": looping(),
  });
}

Deno.test("with no motifs named, every function uses the project's", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const run = await hc.loadTrajectory("new.json", options);
  const written = ({ path }) => Deno.readTextFileSync(path);
  const answers = {
    scanMotif: (await hc.scanMotif(run, undefined, options)).hits,
    hitRows: await hc.hitRows(run, options),
    inspectRun: (await hc.inspectRun(run, options)).hits,
    saveBaseline: written(await hc.saveBaseline(run, options)),
    writeReport: written(await hc.writeReport(["old.json", run], options)),
    exportRuns: written((await hc.exportRuns(run, { ...options, out: folder.at("hits.csv") })).files[0]),
    display: await display(run),
    toHtml: await hc.toHtml([run, { ...run, id: "copy" }], options),
    assertNoMistakes: await hc.assertNoMistakes(run, undefined, options).catch(({ message }) => message),
  };
  for (const [name, answer] of Object.entries(answers)) {
    assert.match(JSON.stringify(answer), /gives-up/, name);
    assert.doesNotMatch(JSON.stringify(answer), /repeated-call/, name);
  }
});

Deno.test("a diagnosis cites a motif only where it is switched on", async () => {
  using off = project();
  using on = tempFolder({ "new.json": looping() });
  const reasons = async ({ path }) => JSON.stringify(await hc.diagnose("new.json", { cwd: path }));
  assert.match(await reasons(on), /repeated-call/);
  assert.doesNotMatch(await reasons(off), /repeated-call/);
});

Deno.test("a diff is the same of paths, of loaded runs and under both of its commands", async () => {
  using folder = project();
  const [options, names] = [{ cwd: folder.path }, ["old.json", "new.json"]];
  const diff = await hc.diffDecisions(...names, options);
  assert.deepEqual(diff.changes.filter(({ regression }) => regression).map(({ name }) => name), ["gives-up"]);
  const loaded = await Promise.all(names.map((name) => hc.loadTrajectory(name, options)));
  assert.deepEqual(await hc.diffDecisions(...loaded, options), diff);
  for (const words of [["diff"], ["trace", "diff"]]) {
    const { code, stdout } = await hindcast([...words, ...names, "--fail", "--json"], options);
    assert.deepEqual([code, JSON.parse(stdout)], [1, { ...diff }]);
  }
});
