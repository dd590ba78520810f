import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { display, looping, notebookOf } from "./support.ts";

const NAME = /okafor/i;

/** Half fail, the later ones more, and only those meet the customer. */
const logs = Array.from({ length: 60 }, (_, at) => {
  const fails = at >= 30;
  return {
    id: `run-${at}`,
    task: `Help Okafor with order ${at % 6}.`,
    metadata: { user: fails ? "Okafor" : "Ann Okafor-Lee" },
    outcome: { success: !fails, reason: fails ? "Okafor was not refunded" : undefined },
    messages: conversation(
      ["Bash", { command: "okafor --find" }, "found"],
      ["refund", { customer: "Okafor" }, fails ? "Error: Okafor is blocked" : "ok"],
      "Goodbye, Okafor.",
    ),
  };
});
const mined = {
  name: "error-okafor-is-blocked",
  description: "Okafor is blocked",
  advice: "Ask Okafor.",
  match: { role: "tool", text: "blocked" },
};

async function everyResult(cwd) {
  const runs = await hc.loadTrajectories(logs, { cwd });
  const replying = {
    name: "greets-okafor",
    description: "Greets Okafor",
    match: { role: "assistant", text: "Goodbye" },
  };
  const sending = {
    model: "openai:scripted",
    fetch: () => Response.json({ choices: [{ message: { content: "Goodbye, Okafor." } }] }),
    system: "Help.",
    tools: [{ name: "Bash" }, { name: "refund" }],
    save: false,
    maxCalls: 4,
    cwd,
  };
  const explanation = await hc.explain(runs, { cwd });
  const tally = { "Error: Okafor is blocked": 30, Okafor: 1 };
  return {
    scan: await hc.scanMotif(runs, undefined, { cwd }),
    "scan of one run": await hc.scanMotif(runs[59], undefined, { cwd }),
    run: runs[59],
    step: await hc.inspectRun(runs[59], { step: 4, cwd }),
    beside: await hc.inspectRun(runs[59], { beside: runs, cwd }),
    explanation,
    cause: explanation.causes[0],
    "cause by a motif": await hc.explain(
      runs.slice(30).map((run) => ({ ...run, outcome: { success: false } })),
      { motifs: { ...mined, severity: "error" } },
    ),
    mined: await hc.mineMotifs(runs, { cwd }),
    grid: await hc.gridOfRuns(runs, { by: "user", cwd }),
    trends: await hc.trends(runs, { by: "user", cwd }),
    diff: await hc.diffDecisions(runs.slice(0, 30), runs.slice(30), { cwd }),
    stats: await hc.runStats(runs, { cwd }),
    query: await hc.query(runs, 'select count(*) as "Okafor", max(task) as task from runs', { cwd }),
    experiment: await hc.experiment(runs[0], replying, {
      fixes: [{ name: "hint", hint: "Tell Okafor." }],
      ...sending,
    }),
    tally: hc.show(tally),
    "tally in rows": hc.show([{ day: "Monday", ...tally }]),
    map: hc.show(new Map(Object.entries(tally))),
    groups: hc.show(Object.groupBy(runs, ({ metadata }) => metadata.user)),
    hits: hc.show((await hc.scanMotif(runs, mined)).hits),
  };
}

Deno.test("without text, no result holds a customer's name, on a page or in a notebook's report", async () => {
  using folder = tempFolder({ [`.hindcast/motifs/${mined.name}/motif.yaml`]: JSON.stringify(mined) });
  const cwd = folder.path;
  for (const [name, result] of Object.entries(await everyResult(cwd))) {
    folder.write("study.ipynb", await notebookOf(result));
    const report = async (source, text) =>
      Deno.readTextFileSync((await hc.writeReport(source, { cwd, text })).path);
    assert.match(await report("study.ipynb", true), NAME, name);
    const bare = await report("study.ipynb", false);
    assert.doesNotMatch(bare, /An output was left out|base64/, name);
    const pages = [bare];
    if (result.kind) {
      pages.push(
        await hc.toHtml(result, { cwd, text: false }),
        (await display(hc.show(result, { cwd, text: false })))["text/plain"],
      );
    }
    if (result.kind === "experiment") pages.push(await report(result, false));
    for (const page of pages) assert.equal(/.{0,80}okafor.{0,40}/i.exec(page)?.[0], undefined, name);
  }
});

Deno.test("a report without text gives a mined motif an alias, and keeps the name of one that is code", async () => {
  using folder = tempFolder({
    [`.hindcast/motifs/${mined.name}/motif.yaml`]: JSON.stringify(mined),
    ".hindcast/motifs/says-goodbye/motif.ts":
      'export default { name: "says-goodbye", detect: (step) => step.text.startsWith("Goodbye") };',
  });
  const { path } = await hc.writeReport(logs, { cwd: folder.path, text: false });
  const page = Deno.readTextFileSync(path);
  assert.doesNotMatch(page, NAME);
  assert.match(page, /motif-[\da-f]{4}/);
  assert.match(page, /says-goodbye/);
});

Deno.test("a display that was saved before its names were marked is left out whole", async () => {
  const notebook = await notebookOf(await hc.loadTrajectory(looping()));
  const { data } = notebook.cells[0].outputs[0];
  data["text/html"] = data["text/html"].replace(" data-marks-quotes", "");
  using folder = tempFolder({ "old.ipynb": notebook });
  const { path } = await hc.writeReport("old.ipynb", { cwd: folder.path, text: false });
  assert.match(
    Deno.readTextFileSync(path),
    /value<\/pre><pre>An output was left out\. Run its cell again[^<]*<\/pre><\/main>/,
  );
});
