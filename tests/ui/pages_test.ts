import assert from "node:assert/strict";
import * as fc from "fast-check";
import { reviewOf } from "../../lib/features/annotations/review.ts";
import { serveUi } from "../../lib/hosts/ui/server.ts";
import { shortNames } from "../../lib/render/short_names.ts";
import * as hc from "../../mod.ts";
import { until } from "../capture/support.ts";
import { chat } from "../catalog/claude_log.ts";
import { shopRuns } from "../explain/shop.ts";
import { conversation } from "../support/conversation.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { KEY, looping, startUi } from "../views/support.ts";
import { ask, mainOf, project, textOf } from "./support.ts";

const SORRY = { ".hindcast/motifs/sorry/motif.yaml": "description: Apologises\nmatch: { text: SORRY }" };
const all = (main, selector) => [...main.querySelectorAll(selector)];
const listed = async (ui, path) => all(await mainOf(ui, path), "tbody a").map((link) => link.textContent);
const numberIn = ({ textContent }) => Number(/[\d,]+/.exec(textContent)[0].replaceAll(",", ""));

Deno.test("the first page is of causes, and each count leads to just that many runs", async () => {
  const runs = shopRuns({ tasks: 6, repeat: 12 });
  using folder = tempFolder({ "logs/shop.jsonl": asLines(runs) });
  await hc.startSession("logs", { cwd: folder.path, name: "monday" });
  await using ui = await startUi(["logs"], folder.path);
  const { causes } = await hc.explain("logs", { cwd: folder.path });
  assert.ok((await mainOf(ui, "/")).textContent.includes(causes[0].name.replaceAll("`", "")));
  const runsBehind = async (link) => {
    const main = await mainOf(ui, link.getAttribute("href"));
    return main.dataset.address.startsWith("/runs")
      ? numberIn(main.querySelector("dd"))
      : all(main, "tbody tr").length;
  };
  for (const path of ["/", "/runs", "/trends", "/sessions"]) {
    const counts = all(await mainOf(ui, path), "a.hc-count");
    assert.ok(counts.length >= 2, path);
    for (const link of counts) assert.equal(await runsBehind(link), numberIn(link), link.outerHTML);
  }
  const links = all(await mainOf(ui, "/"), "a.hc-count").map((link) => link.getAttribute("href")).join(" ");
  assert.match(links, /agent=hasty/);
  assert.match(links, /show=failed&showing=/);
  const tiles = all(await mainOf(ui, "/grid"), "a.tile, a.hc-count");
  assert.ok(tiles.length > 12);
  for (const tile of tiles) {
    const [, passed, tries] = /(\d+)\/(\d+)/.exec(tile.textContent);
    assert.match(
      await textOf(ui, tile.getAttribute("href")),
      new RegExp(`runs ${tries} failed \\d+ passed ${passed} `),
    );
  }
  const sql = encodeURIComponent("select trajectory from runs where not success");
  const link = (await mainOf(ui, `/sql?sql=${sql}`)).querySelector("a[href^='/runs?']");
  assert.equal(await runsBehind(link), runs.filter(({ outcome }) => !outcome.success).length);
});

Deno.test("a link to the runs of a task or an agent holds none of their secrets, and still finds them", async () => {
  const runs = shopRuns({ tasks: 6, repeat: 12 }).map((run) => ({
    ...run,
    taskId: `${run.taskId} ${KEY}`,
    metadata: { agent: `${run.metadata.agent} ${KEY}` },
  }));
  using folder = tempFolder();
  // The catalog has no secrets, but runs that are held in memory, as those from stdin are, still have theirs.
  await using server = await serveUi(runs, { cwd: folder.path, port: 0 });
  const ui = {
    at: (path) => new URL(`${path}${path.includes("?") ? "&" : "?"}token=${server.token}`, server.url),
  };
  for (const path of ["/causes", "/grid"]) assert.ok(!(await ask(ui, path)).text.includes(KEY), path);
  for (const param of ["is.task=", "agent="]) {
    const link = (await mainOf(ui, "/causes")).querySelector(`a.hc-count[href*='${param}']`);
    const list = await mainOf(ui, link.getAttribute("href"));
    assert.equal(numberIn(list.querySelector("dd")), numberIn(link), param);
  }
});

Deno.test("a failed run is read beside the passing run of its task that is most like it", async () => {
  const run = (id, success, ...turns) => ({
    id,
    taskId: "t",
    outcome: { success },
    messages: conversation(...turns),
  });
  const runs = [
    run("unlike", true, ["search"], ["guess"], "Done."),
    run("alike", true, ["look"], ["refund", { amount: 40 }], "Done."),
    run("wrong", false, ["look"], ["refund", { amount: 400 }], "Done."),
  ];
  using folder = tempFolder({ "logs/a.jsonl": asLines(runs) });
  await using ui = await startUi(["logs"], folder.path);
  assert.match(await textOf(ui, "/runs/wrong/beside"), /Run wrong beside alike.*first differ at step 3/);
  assert.match(await textOf(ui, "/runs/wrong/beside?with=unlike"), /first differ at step 1/);
});

Deno.test("a filter finds a word late in the task, one task by its number, and takes a condition", async () => {
  const run = (taskId, task) => ({ id: `run-${taskId.replace("/", "-")}`, taskId, messages: chat(task) });
  const runs = [
    run("shop/7", "Refund"),
    run("shop/27", "Wait 7 days"),
    run("shop/37", `${"Read on. ".repeat(200)}Zebra`),
  ];
  using folder = tempFolder({ "logs/a.jsonl": asLines(runs) });
  await using ui = await startUi(["logs"], folder.path);
  const found = (typed) => listed(ui, `/runs?q=${encodeURIComponent(typed)}`);
  assert.deepEqual(await found("7"), ["run-shop-7"]);
  assert.deepEqual(await found("zebra"), ["run-shop-37"]);
  assert.deepEqual(await found("steps>1 DAYS"), ["run-shop-27"]);
  assert.match(await textOf(ui, "/runs?q=steps>many"), /steps is a number/);
  assert.equal((await hc.listRuns("logs", { cwd: folder.path, where: "task~zebra" })).runs.length, 1);
});

Deno.test("every one of 3,000 hits and matches is on some page", async () => {
  const runs = Array.from(
    { length: 30 },
    (_, run) => ({ id: `r${run}`, messages: conversation(...Array(100).fill("SORRY")) }),
  );
  using folder = tempFolder({ ...SORRY, "logs/a.jsonl": asLines(runs) });
  await using ui = await startUi(["logs"], folder.path);
  const links = all(await mainOf(ui, "/findings"), "a.hc-count").map((link) => link.getAttribute("href"));
  assert.ok(links.includes("/motifs/sorry") && links.includes("/runs?show=with+hits"), String(links));
  for (let path of ["/motifs/sorry", "/search?text=sorry"]) {
    const steps = new Set();
    while (path) {
      const main = await mainOf(ui, path);
      for (const link of all(main, "tbody a[href*='/steps/']")) steps.add(link.getAttribute("href"));
      path = main.querySelector("[data-key=j]")?.getAttribute("href");
    }
    assert.equal(steps.size, 3000);
  }
});

Deno.test("a motif that throws or does not load says so first", async () => {
  using folder = project({
    ".hindcast/motifs/throws/motif.ts":
      'export default { description: "Throws", detect() { throw new Error("No luck"); } };',
    ".hindcast/motifs/torn/motif.ts": "export default { description: ",
  });
  await using ui = await startUi(["logs"], folder.path);
  const headline = async (path) => (await mainOf(ui, path)).querySelector(".hc-callout");
  assert.match((await headline("/motifs/throws")).textContent, /throws threw in 2 runs: .*No luck/);
  assert.match((await headline("/motifs/torn")).textContent, /torn is broken: /);
  for (const path of ["/motifs/throws", "/motifs/torn", "/motifs", "/findings"]) {
    assert.ok((await headline(path)).matches(".hc-bad"));
  }
  assert.doesNotMatch(await textOf(ui, "/motifs/throws"), /Nothing found/);
});

Deno.test("an experiment shows its fix and every reply in full, and a damaged file leaves the rest working", async () => {
  using folder = tempFolder({ ...SORRY, "logs/a.json": chat("Book a flight", "SORRY") });
  const cwd = folder.path;
  let calls = 0;
  const scripted = async (...request) => {
    const isFixed = (await new Request(...request).text()).includes("Never apologise.");
    const content = `${isFixed ? "Booked" : "SORRY"} ${"and so on ".repeat(100)}ending-${++calls}.`;
    return Response.json({ choices: [{ message: { content } }] });
  };
  const fixes = [{ name: "firm", appendSystem: "Never apologise." }];
  const { id } = await hc.experiment("logs", "sorry", {
    cwd,
    fixes,
    model: "openai:scripted",
    fetch: scripted,
    maxCalls: 12,
  });
  for (const name of ["good", "torn"]) await hc.startSession("logs", { cwd, name });
  folder.write(".hindcast/sessions/torn/session.json", "{");
  folder.write(".hindcast/experiments/0badf11e.json", "{");
  await using ui = await startUi(["logs"], cwd);
  const page = await textOf(ui, `/experiments/${id}`);
  assert.match(page, /Never apologise\./);
  for (let call = 1; call <= calls; call++) assert.ok(page.includes(`ending-${call}.`), `reply ${call}`);
  const mistakes = all(await mainOf(ui, `/experiments/${id}?grade=mistake`), "article");
  assert.ok(
    mistakes.length > 1 &&
      mistakes.every(({ textContent }) => /^control · mistake[^]*SORRY/.test(textContent)),
  );
  assert.match(await textOf(ui, "/experiments"), /firm: .*0badf11e.*damaged/);
  assert.match(await textOf(ui, "/sessions"), /good .*session torn.*damaged/);
  for (const path of ["/diff", "/findings"]) assert.equal((await ask(ui, path)).status, 200);
  assert.deepEqual(hc.listSessions({ cwd }).skipped.map(({ source }) => source), ["session torn"]);
});

Deno.test("a diff of a session that is served in part gives no all-clear, and a mistyped name keeps the form", async () => {
  using folder = project({ "logs/third.json": looping() });
  await hc.startSession(["logs", "private"], { cwd: folder.path, name: "all" });
  await using ui = await startUi(["logs"], folder.path);
  assert.ok((await mainOf(ui, "/diff?before=logs&after=logs")).querySelector(".hc-callout.hc-good"));
  const partial = await mainOf(ui, "/diff?before=logs&after=all");
  assert.match(
    partial.querySelector(".hc-callout").textContent,
    /Only a part of all is compared: 1 of its 4 runs/,
  );
  assert.equal(partial.querySelector(".hc-callout.hc-good"), null);
  const mistyped = await mainOf(ui, "/diff?before=logs&after=lgos");
  assert.deepEqual(all(mistyped, "form input").map(({ value }) => value), ["logs", "lgos"]);
  assert.match(mistyped.textContent, /lgos names no run/);
});

Deno.test("workers give the same answers about many runs, and a page says when it is behind", async () => {
  const runs = shopRuns({ tasks: 10, repeat: 170 });
  using folder = tempFolder({ ".hindcast/config.yaml": "", "logs/shop.jsonl": asLines(runs) });
  await using ui = await startUi(["logs"], folder.path);
  const { failed, causes } = await hc.explain("logs", { cwd: folder.path });
  const settled = (path) =>
    until(async () => {
      const main = await mainOf(ui, path);
      return !main.hasAttribute("aria-busy") && main.textContent;
    });
  assert.ok((await hc.listRuns("logs", { cwd: folder.path })).totals.steps > 20_000);
  assert.match(await settled("/"), new RegExp(`${failed} of 1,700 runs failed. ${causes.length} causes`));
  assert.match(await settled("/sql?sql=select+zebra"), /no such column/i);
  assert.match(await settled("/grid?in=nowhere"), /nowhere names no run/);
  const headers = { origin: new URL(ui.url).origin };
  const passing = runs.find(({ outcome }) => outcome.success).id;
  await ask(ui, `/runs/${passing}/outcome`, { method: "POST", headers, body: "outcome=failed" });
  assert.match(await settled("/"), new RegExp(`${failed + 1} of 1,700 runs failed`));
});

Deno.test("shortened names stay unlike each other", () => {
  const agents = ["gpt-4o-2024-05-13", "gpt-4o-2024-08-06"].map((model) =>
    `agentdojo/runs/${model}/banking/user_task_12/none`
  );
  assert.deepEqual([...shortNames(agents, 24).values()].map((name) => /0[58]-\d\d/.exec(name)[0]), [
    "05-13",
    "08-06",
  ]);
  const files = ["gpt-4o", "gpt-4.1-mini"].flatMap((model) =>
    [7, 25].map((task) => `tau2/airline.${model}.json.gz#${task}/0`)
  );
  for (const [name, short] of shortNames(files, 24)) {
    assert.ok(short.includes(/4o|4\.1-mini/.exec(name)[0]) && short.length <= 24, short);
  }
  const ofOneFile = [27, 28].map((task) => `/data/outcomes/tau2/airline.gpt-oss-120b.json.gz#${task}/0`);
  for (const names of [ofOneFile, ofOneFile.slice(1)]) {
    assert.equal(shortNames(names, 24).get(ofOneFile[1]), "…gpt-oss-120b…#28/0");
  }
  const name = fc.array(fc.constantFrom("a", "b/", "long-stretch-of-text"), { maxLength: 12 }).map((parts) =>
    parts.join("")
  );
  fc.assert(
    fc.property(
      fc.uniqueArray(name),
      (names) => new Set(shortNames(names, 24).values()).size === names.length,
    ),
    { seed: 1 },
  );
});

Deno.test("a review weighs each sample by its queue, and counts the other runs only up to a gap", () => {
  const items = (name, length, step) => Array.from({ length }, (_, at) => ({ key: `${name}${at}`, step }));
  const queues = { flagged: items("f", 100, 3), others: items("o", 900) };
  const marks = (name, hits) => hits.map((hit, at) => ({ key: `${name}${at}`, step: 3, hit }));
  const given = [...marks("f", [true, true, true, false]), ...marks("o", [true, ...Array(11).fill(false)])];
  const { precision, recall, overallRecall } = reviewOf(queues, [...given, {
    key: "o500",
    step: 1,
    hit: true,
  }]);
  assert.deepEqual([precision.value, recall.value, overallRecall.value], [3 / 4, 3 / 5, 75 / (75 + 75)]);
  assert.ok(overallRecall.low < 0.5 && overallRecall.high > 0.5);
  assert.equal(reviewOf(queues, marks("f", [true])).overallRecall, undefined);
});
