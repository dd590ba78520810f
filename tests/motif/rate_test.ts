import assert from "node:assert/strict";
import { loadTrajectories, motifRate } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

/** Half of the replies are rude. The scripted judge notices only three in five of them. */
const replyOf = (at) => at % 10 < 3 ? "Go away!" : at % 10 < 5 ? "Whatever." : "Gladly.";
const lines = Array.from({ length: 300 }, (_, at) => (
  JSON.stringify({
    id: `r${at}`,
    messages: [{ role: "user", content: `Help ${at}` }, { role: "assistant", content: replyOf(at) }],
  })
));
const rude = { name: "rude", description: "Is rude", question: "Is it rude?" };
const judge = {
  name: "scripted",
  ask: ({ steps }) => ({ step_1: Number(steps.at(-1).text === "Go away!") }),
};
const isRude = (name) => Number(/\d+(?='?"?$)/.exec(name)[0]) % 10 < 5;

Deno.test("labels of the drawn runs correct a judge's rate, also under the cap", async () => {
  using project = tempFolder({ "runs.jsonl": lines.join("\n") });
  const runs = (await loadTrajectories(project.at("runs.jsonl"))).map((run) => ({ ...run, key: run.id }));
  const options = { judge, cwd: project.path, maxCalls: 300, sample: 100 };
  const first = await motifRate(runs, rude, { ...options, labels: {} });
  assert.deepEqual([first.raw.value, first.corrected, first.toLabel.length], [0.3, null, 100]);

  const labels = Object.fromEntries(first.toLabel.map(({ key, trajectory }) => [key, isRude(trajectory)]));
  const { corrected, labelsAlone, disagreements } = await motifRate(runs, rude, { ...options, labels });
  assert.ok(0.35 < corrected.low && corrected.low < 0.5 && 0.5 < corrected.high, JSON.stringify(corrected));
  assert.ok(corrected.high - corrected.low < labelsAlone.high - labelsAlone.low);
  assert.ok(disagreements.length > 0 && disagreements.every(({ fired }) => !fired));

  const capped = await motifRate(runs, rude, { ...options, labels, maxCalls: 150 });
  assert.deepEqual([capped.scanned, capped.errors.length], [150, 1]);
  assert.ok(capped.corrected.low < 0.5 && 0.5 < capped.corrected.high);

  // Labels that a person chose, or that follow a skipped run, are no random sample.
  const chosen = Object.fromEntries(runs.filter(({ id }) => isRude(id)).map(({ key }) => [key, true]));
  assert.equal((await motifRate(runs, rude, { ...options, labels: chosen })).corrected, null);
  delete labels[first.toLabel[20].key];
  assert.equal((await motifRate(runs, rude, { ...options, labels })).labelled, 20);
});

Deno.test("motif rate keeps a sheet, and reads it as a spreadsheet saves it", async () => {
  const motif = "description: Is rude\nmatch: { text: Go away }\n";
  using project = tempFolder({ "runs.jsonl": lines.join("\n"), ".hindcast/motifs/rude/motif.yaml": motif });
  const rate = (...flags) =>
    hindcast(["motif", "rate", "rude", "runs.jsonl", ...flags], { cwd: project.path });
  assert.match((await rate()).stdout, /not corrected yet[\s\S]+50 drawn runs to label/);
  const sheet = ".hindcast/samples/rude.csv";
  const [, ...rows] = Deno.readTextFileSync(project.at(sheet)).trim().split("\n").map((row) =>
    row.split(",")
  );
  const filled = rows.reverse().map(([key, , command]) =>
    `mine;${key};${isRude(command) ? "Yes" : "FALSE"};${command}`
  );
  const saved = `\uFEFFnote;key;has_mistake;read_with\r\n${filled.join("\r\n")}`;
  project.write(sheet, saved);
  assert.match((await rate()).stdout, /rude is in \d+%.* of 300 runs/);

  const more = JSON.parse((await rate("--sample", "60", "--json")).stdout);
  assert.deepEqual([more.labelled, more.toLabel.length], [50, 10]);
  assert.ok(Deno.readTextFileSync(project.at(sheet)).includes(`${filled.at(-1)}\r\n;key:`));
  project.write(sheet, saved.replace(/Yes|FALSE/, "maybe"));
  assert.match((await rate()).stderr, /rude\.csv:2: has_mistake is "maybe"/);
});
