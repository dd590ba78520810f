import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { chat } from "../catalog/claude_log.ts";
import { shopRuns } from "../explain/shop.ts";
import { conversation } from "../support/conversation.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { looping, planted } from "../views/support.ts";
import { browse, project, textOf } from "./support.ts";

testNeeding(
  "chromium",
  "a user filters, moves by keyboard, comes back to the same list, and marks a run",
  async () => {
    using folder = project({ "logs/stuck-again.json": [...looping(), ...chat("More?")] });
    await using browser = await browse(["logs"], folder.path);
    const { ui, page, problems, panel, pressAndLoad, typeAfter } = browser;
    const runs = () => page.locator("tbody a").allTextContents();

    await page.goto(ui.url);
    assert.equal(page.url(), new URL("/runs", ui.url).href);
    await Promise.all([page.waitForEvent("load"), page.click("th >> text=steps")]);
    await typeAfter("f", "STUCK task");
    await pressAndLoad("Enter");
    assert.deepEqual(await runs(), ["stuck-again", "stuck"]);
    const list = page.url();

    for (const key of "jj") await page.keyboard.press(key);
    await pressAndLoad("Enter");
    await page.locator("table a", { hasText: /^5$/ }).click();
    await panel("Step 5: assistant");
    await page.keyboard.press("j");
    await panel("called in step 5");
    const [{ key, fingerprint }] = (await hc.listRuns(folder.at("logs/stuck.json"))).runs;
    assert.equal(new URL(page.url()).pathname, `/runs/${key}.${fingerprint}/steps/6`);
    await page.keyboard.press("p");
    await panel("Step 5: assistant");

    const outcome = async () => (await hc.loadTrajectory("logs/stuck.json", { cwd: folder.path })).outcome;
    await page.keyboard.press("F");
    await page.getByText("Marked as failed").waitFor();
    assert.deepEqual(await outcome(), { success: false });
    await page.getByText("Remove the mark").click();
    await page.getByText("Mark failed").waitFor();
    assert.equal(await outcome(), undefined);

    await pressAndLoad("u");
    assert.equal(page.url(), list);
    assert.equal(await page.locator(":focus").textContent(), "stuck");
    assert.deepEqual(problems, []);
  },
);

testNeeding("chromium", "an annotation keeps its draft, and can be corrected and removed", async () => {
  using folder = project();
  await using browser = await browse(["logs"], folder.path);
  const { page, problems, open, panel, typeAfter } = browser;
  const saved = async (name) =>
    (await hc.listMotifs({ cwd: folder.path })).motifs.find((motif) => motif.name === name).annotations;

  await open("/runs/stuck/steps/7");
  await typeAfter("a", "gives up");
  for (const key of ["Escape", "k"]) await page.keyboard.press(key);
  await panel("Step 6");
  assert.equal(await page.inputValue("[name=note]"), "");
  await page.keyboard.press("j");
  await panel("Step 7");
  await typeAfter("a", "");
  assert.equal(await page.inputValue("[name=note]"), "gives up");
  await page.selectOption("[name=motif]", "mistake");
  await page.getByRole("button", { name: "Annotate" }).click();
  await page.locator("#step .hc-callout.hc-bad", { hasText: "annotated as mistake: gives up" }).waitFor();

  const form = page.locator("form", { hasText: "Remove" });
  assert.equal(await form.locator("[name=note]").inputValue(), "gives up");
  await form.locator("[name=note]").fill("claims too much");
  await form.locator("[name=motif]").selectOption("false-success");
  await form.locator("[name=note]").press("Enter");
  await panel("annotated as false-success: claims too much");
  assert.equal(await page.locator("#step .hc-callout", { hasText: "annotated" }).count(), 1);
  assert.equal(await saved("false-success"), 1);

  await form.getByRole("button", { name: "Remove" }).click();
  await form.waitFor({ state: "detached" });
  assert.equal(await saved("false-success"), 0);
  assert.deepEqual(problems, []);
});

testNeeding(
  "chromium",
  "a search leads to its match, marked and in view, however far into an output",
  async () => {
    const output = `${"a line of output\n".repeat(30_000)}the Needle\n  is here\n${
      "more output\n".repeat(30_000)
    }the end`;
    using folder = tempFolder({ "logs/a.json": conversation(["bash", { command: "make" }, output]) });
    await using browser = await browse(["logs"], folder.path);
    const { page, open, panel, pressAndLoad, typeAfter } = browser;
    await open("/");
    await typeAfter("/", "needle is");
    await pressAndLoad("Enter");
    await page.keyboard.press("j");
    await pressAndLoad("Enter");
    const isSeen = (mark) => {
      const { x, y } = mark.getClientRects()[0];
      return document.elementFromPoint(x + 2, y + 2) === mark;
    };
    assert.equal(await page.locator("#step mark").textContent(), "Needle\n  is");
    assert.ok(await page.locator("#step mark").evaluate(isSeen));
    await page.locator("#step a", { hasText: /^end$/ }).first().click();
    await panel("the end");
  },
);

testNeeding(
  "chromium",
  "a review goes by keyboard, and its precision and recall are those of the motif's test",
  async () => {
    using folder = tempFolder({
      ".hindcast/config.yaml": "",
      "logs/shop.jsonl": asLines(shopRuns({ tasks: 6, repeat: 12 })),
    });
    const cwd = folder.path;
    await using browser = await browse(["logs"], cwd);
    const { ui, page, problems, open, pressAndLoad, typeAfter } = browser;
    const figure = (label, value) =>
      page.locator("dl > div", { hasText: new RegExp(`^${label}${value}`) }).waitFor();
    const [cause] = (await hc.explain("logs", { cwd })).causes;

    await open("/");
    await Promise.all([page.waitForEvent("load"), page.locator("tbody a.hc-count").first().click()]);
    await pressAndLoad("v");
    for (const [at, key] of [..."yyyn"].entries()) {
      await page.getByText(`Run ${at + 1} of ${cause.runs.length},`).waitFor();
      await page.keyboard.press(key);
    }
    await figure("precision", "75%");
    await pressAndLoad("ArrowLeft");
    await page.locator("[aria-pressed=true]", { hasText: "Wrong" }).waitFor();
    await typeAfter("a", "on a second look");
    for (const key of ["Enter", "y"]) await page.keyboard.press(key);
    await figure("precision", "100%");
    assert.match(await textOf(ui, `/motifs/${cause.motif.name}`), /on a second look/);
    for (const path of ["/causes", `/causes/${cause.motif.name}`]) {
      assert.match(await textOf(ui, path), /4 of \d+ runs reviewed: precision 100%/);
    }

    await pressAndLoad("m");
    await page.keyboard.press("y");
    await figure("recall, of marked mistakes", "80%");
    await figure("recall, estimated for all runs", "\\d+%");
    await hc.saveCause(cause, { cwd });
    const { precision, recall } = await hc.testMotif(cause.motif.name, { cwd });
    assert.deepEqual([precision.value, recall.value], [1, 0.8]);
    assert.deepEqual(problems, []);
  },
);

testNeeding(
  "chromium",
  "on a phone no page is wider than the screen, and the step sheet closes",
  async () => {
    using folder = tempFolder({ "logs/shop.jsonl": asLines(shopRuns({ tasks: 3, repeat: 8 })) });
    await using browser = await browse(["logs"], folder.path, {
      viewport: { width: 390, height: 800 },
      hasTouch: true,
    });
    const { page, open } = browser;
    for (
      const path of [
        "/",
        "/runs",
        "/grid",
        "/trends",
        "/motifs",
        "/sql",
        "/runs/run-1-0/beside",
        "/runs/run-1-0",
      ]
    ) {
      await open(path);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
    }
    assert.ok(!await page.locator("#step").isVisible());
    await page.locator("a.hc-line").nth(1).tap();
    await page.locator("#step", { hasText: "Step 1" }).waitFor();
    await page.getByLabel("Close the step").tap();
    await page.locator("#step").waitFor({ state: "hidden" });
  },
);

testNeeding("chromium", "planted markup stays text on every page", async () => {
  const turn = [planted("tool"), { [planted("key")]: planted("argument") }, planted("result")];
  const log = {
    id: planted("id"),
    task: planted("task"),
    metadata: { agent: planted("agent") },
    outcome: { success: false, reason: planted("reason") },
    messages: conversation(turn, turn, turn, planted("reply")),
  };
  using folder = tempFolder({
    "logs/<b class=planted>.json": log,
    "logs/plain.json": looping(),
    "logs/bad.json": planted("file"),
  });
  await using browser = await browse(["logs"], folder.path);
  const { page, problems, open } = browser;
  const [{ id }] = (await hc.listRuns("logs", { cwd: folder.path })).runs.filter(({ id }) => id !== "plain");
  const [run, text] = [encodeURIComponent(id), encodeURIComponent(planted(""))];
  const paths = [
    "",
    `?q=${text}`,
    `runs/${run}`,
    `runs/${run}/steps/2`,
    `runs/${text}`,
    `search?text=script`,
    "findings",
    "grid?by=agent",
    "trends?by=agent",
    `runs?is.agent=${text}&q=${text}`,
    `runs/${run}/transcript`,
    `runs/${run}/beside?with=plain`,
    `runs/${run}/steps/2?find=${text}`,
    "motifs/repeated-call/review",
    `sql?sql=select+*+from+steps`,
    `diff?before=plain&after=${run}`,
  ];
  for (const path of paths) {
    await open(`/${path}`);
    assert.equal(await page.locator(".planted, body script").count(), 0, path);
  }
  await open(`/runs/${run}/steps/2`);
  assert.match(await page.locator("#step pre").last().innerText(), /<script>alert\(1\)<\/script>\\u001b/);
  assert.deepEqual(problems, []);
});
