import assert from "node:assert/strict";
import http from "node:http";
import * as hc from "../../mod.ts";
import { chatReply, chatRequest, upstream } from "../capture/support.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { KEY, looping, openBrowser, planted, startUi } from "./support.ts";

const project = () =>
  tempFolder({
    ".hindcast/config.yaml": "",
    "logs/stuck.json": looping(),
    "logs/fine.json": conversation(`All done, with ${KEY}`),
    "private/other.json": conversation("A confidential reply"),
  });

/** Unlike `fetch`, this can set any header. */
function ask(ui, path, { method = "GET", headers = {}, body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    const answered = async (response) => {
      const text = (await Array.fromAsync(response.setEncoding("utf8"))).join("");
      resolve({ status: response.statusCode, headers: response.headers, text });
    };
    http.request(new URL(path, ui.url), { method, headers, agent: false }, answered).on("error", reject).end(
      body,
    );
  });
}

Deno.test("other pages can neither read from the UI nor write to it", async () => {
  using folder = project();
  await using ui = await startUi(["logs"], folder.path);
  const annotation = { method: "POST", body: "motif=repeated-call&hit=yes" };
  const refused = [
    ["/", { headers: { host: "rebound.example" } }],
    ["/", { headers: { host: "127.0.0.1.rebound.example" } }],
    ["/", { headers: { origin: "http://127.0.0.1:1" } }],
    ["/script.js", { headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" } }],
    ["/runs/stuck/steps/5/annotations", annotation],
    ["/runs/stuck/steps/5/annotations", { ...annotation, headers: { origin: "null" } }],
  ];
  for (const [path, request] of refused) assert.equal((await ask(ui, path, request)).status, 403);
  assert.ok((await hc.listMotifs({ cwd: folder.path })).motifs.every(({ annotations }) => annotations === 0));
  const { status, headers } = await ask(ui, "/");
  assert.equal(status, 200);
  assert.match(headers["content-security-policy"], /default-src 'none'.*frame-ancestors 'none'/);
});

Deno.test("the UI serves only the runs that it was given, and no secret in them", async () => {
  using folder = project();
  await hc.startSession(["logs", "private"], { cwd: folder.path, name: "all" });
  await using ui = await startUi(["logs"], folder.path);
  const other = encodeURIComponent("private/other.json");
  const unknown = [
    `/runs/${other}`,
    "/runs/other",
    `/diff?before=fine&after=${other}`,
    "/?in=private",
    `/motifs/${other}`,
    "/private/other.json",
  ];
  for (const path of unknown) assert.equal((await ask(ui, path)).status, 404, path);
  for (const path of ["/runs/fine/steps/9", "/runs/%E0"]) {
    assert.equal((await ask(ui, path)).status, 400, path);
  }
  const known = [
    "/?in=all",
    "/findings?in=all",
    "/runs/fine/steps/1",
    "/search?text=reply",
    "/search?text=done",
    "/diff?before=stuck&after=fine",
  ];
  for (const path of known) {
    const { status, text } = await ask(ui, path);
    assert.equal(status, 200, path);
    assert.doesNotMatch(text, /confidential|Zq7Lw/);
  }
  assert.match((await ask(ui, "/sessions")).text, /2 of 3/);
});

Deno.test("a long run opens on the stretch of its step, and gets its suspects a moment later", async () => {
  const turns = Array.from({ length: 800 }, (_, at) => ["search", { page: Math.min(at, 797) }, "no results"]);
  using folder = tempFolder({ "long.json": conversation(...turns) });
  await using ui = await startUi(["long.json"], folder.path);
  const { text } = await ask(ui, "/runs/long/steps/900");
  assert.match(text, /800 earlier steps[^]*401 later steps/);
  assert.ok(!text.includes(`data-version="${(await ask(ui, "/runs/long/version")).text}"`));
  assert.match((await ask(ui, "/runs/long")).text, /Likeliest causes/);
});

Deno.test("a search finds phrases in calls and across lines, but never a secret", async () => {
  const run = conversation(["grep", { pattern: "a.b*" }, "Line one\n  line two"], KEY);
  const steps = async (phrase, options) =>
    (await hc.searchRuns(run, phrase, options)).matches.map(({ step }) => step);
  assert.deepEqual([await steps("A.B*"), await steps("one line"), await steps("Zq7Lw")], [[1], [2], []]);
  assert.equal((await hc.searchRuns(run, "e", { top: 1 })).more, true);
});

testNeeding("chromium", "a user filters, moves by keyboard, annotates and searches", async () => {
  using folder = project();
  await using ui = await startUi(["logs"], folder.path);
  await using browser = await openBrowser();
  const { page, problems } = browser;
  const runs = () => page.locator("tbody a").allTextContents();
  const panel = (text) => page.locator("#step", { hasText: text }).waitFor();
  const pressAndLoad = (key) => Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]);

  await page.goto(`${ui.url}?sort=steps`);
  assert.deepEqual(await runs(), ["stuck", "fine"]);
  await Promise.all([page.waitForEvent("load"), page.selectOption("[name=show]", "failed")]);
  assert.deepEqual(await runs(), []);
  await page.goto(ui.url);
  await page.keyboard.press("f");
  await page.keyboard.type("STUCK task");
  await pressAndLoad("Enter");
  assert.deepEqual(await runs(), ["stuck"]);

  await page.keyboard.press("j");
  await pressAndLoad("Enter");
  await page.locator("table a", { hasText: /^5$/ }).click();
  await panel("Step 5: assistant");
  await page.keyboard.press("j");
  await panel("Answers the call in step 5");
  const [{ key, fingerprint }] = (await hc.listRuns(folder.at("logs/stuck.json"))).runs;
  assert.equal(page.url(), `${ui.url}runs/${key}.${fingerprint}/steps/6`);
  await page.keyboard.press("p");
  await panel("Step 5: assistant");

  await page.keyboard.press("a");
  await page.keyboard.type("just looping");
  await pressAndLoad("Enter");
  await panel("annotated as repeated-call: just looping");
  await page.goto(`${ui.url}motifs/repeated-call`);
  assert.match(await page.locator("table").first().innerText(), /stuck\s+5\s+a hit\s+agrees\s+just looping/);

  await page.keyboard.press("/");
  await page.keyboard.type("gave up");
  await pressAndLoad("Enter");
  await page.click("tbody a");
  await panel("I gave up.");
  assert.deepEqual(problems, []);
});

testNeeding("chromium", "planted markup stays text on every page", async () => {
  const turn = [planted("tool"), { [planted("key")]: planted("argument") }, planted("result")];
  const log = {
    id: planted("id"),
    task: planted("task"),
    messages: conversation(turn, turn, turn, planted("reply")),
  };
  using folder = tempFolder({
    "logs/<b class=planted>.json": log,
    "logs/plain.json": looping(),
    "logs/bad.json": planted("file"),
  });
  await using ui = await startUi(["logs"], folder.path);
  await using browser = await openBrowser();
  const { page, problems } = browser;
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
    `diff?before=plain&after=${run}`,
  ];
  for (const path of paths) {
    await page.goto(ui.url + path);
    assert.equal(await page.locator(".planted, body script").count(), 0, path);
  }
  await page.goto(`${ui.url}runs/${run}/steps/2`);
  assert.match(await page.locator("#step pre").first().innerText(), /<script>alert\(1\)<\/script>\\u001b/);
  assert.deepEqual(problems, []);
});

testNeeding(
  "chromium",
  "a run grows on its page while it is recorded, and shows its raw request",
  async () => {
    using folder = tempFolder({ ".hindcast/config.yaml": "" });
    await using ui = await startUi([], folder.path);
    await using browser = await openBrowser();
    const { page } = browser;
    await page.goto(ui.url);
    await using model = await upstream((response, { body }) =>
      response.end(chatReply(`Heard ${body.length} bytes`))
    );
    await using recorder = await hc.openRecorder({ cwd: folder.path });
    const send = async (body) => {
      await (await recorder.fetch(`${model.url}/v1/chat/completions`, { method: "POST", body })).text();
      return page.getByText(`Heard ${body.length} bytes`).first();
    };
    await send(chatRequest("First").replace("{", '{"seed":12345678901234567891,'));
    await page.click("tbody a");
    await page.getByText("Being recorded").waitFor();
    await page.keyboard.press("r");
    await page.getByText('"seed": 12345678901234567891').waitFor();
    await (await send(chatRequest("A second question"))).waitFor();
  },
);

Deno.test("every page opens when the runs were chosen with a flag", async () => {
  using folder = tempFolder({ "logs/a.json": looping() });
  await using ui = await startUi(["logs", "--turn", "1"], folder.path);
  for (const path of ["", "findings", "motifs", "motifs/repeated-call", "experiments", "search?text=zebra"]) {
    const response = await fetch(ui.url + path);
    assert.equal(response.status, 200, `${path}: ${await response.text()}`);
  }
});
