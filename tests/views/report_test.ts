import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { parseHTML } from "linkedom";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { display, KEY, looping, openBrowser, planted, runWith } from "./support.ts";

const logs = (length) =>
  Object.fromEntries(
    Array.from(
      { length },
      (_, at) => [`logs/run-${at}.json`, at % 4 ? looping() : conversation(`Key: ${KEY}`)],
    ),
  );

async function report(folder, ...args) {
  const { stdout, stderr } = await hindcast(["report", ...args, "--json"], { cwd: folder.path });
  assert.equal(stderr, "");
  return Deno.readTextFileSync(JSON.parse(stdout).path);
}

Deno.test("a report opens with the findings, and every hit links to its step", async () => {
  using folder = tempFolder({ ...logs(40), "logs/broken.json": "{" });
  const html = await report(folder, "logs", "--motif", "repeated-call");
  const { document } = parseHTML(html);
  assert.match(
    document.querySelector(".hc > :first-child").textContent,
    /30 hits of repeated-call in 30 of 40 runs/,
  );
  const targets = new Set(
    [...document.querySelectorAll("td.hc-right a")].map((link) => link.getAttribute("href")),
  );
  assert.equal(targets.size, 30);
  for (const target of targets) {
    assert.match(document.querySelector(target).parentElement.textContent, /^5 .*repeated-call/);
  }
  assert.match(html, /broken\.json/);
  assert.match(html, /The steps of 10 runs were left out/);
});

Deno.test("a report has no secret, and with --no-text no prompt or output", async () => {
  using folder = tempFolder(logs(2));
  const [full, bare] = [await report(folder, "logs"), await report(folder, "logs", "--no-text")];
  assert.match(full, /zebra crossing/);
  assert.doesNotMatch(full, /Zq7Lw/);
  assert.match(bare, /repeated-call/);
  assert.doesNotMatch(bare, /zebra|Do the task|no results|gave up/);
});

Deno.test("a report takes the place of no file but a page", async () => {
  using folder = tempFolder({ "run.json": looping() });
  await assert.rejects(hc.writeReport("run.json", { cwd: folder.path, out: "run.json" }), /would overwrite/);
  for (const out of ["notes.md", "Makefile", "agent.ts"]) {
    folder.write(out, "Mine.");
    await assert.rejects(hc.writeReport("run.json", { cwd: folder.path, out }), /would overwrite/);
    assert.equal(Deno.readTextFileSync(folder.at(out)), "Mine.");
  }
});

Deno.test("a page that cannot hold every run has its headline examples, and counts the rest truly", async () => {
  const filler = (at) => Array(3).fill(["search", { query: `query ${at}` }, "no results ".repeat(200)]);
  const runs = await hc.loadTrajectories(
    Array.from(
      { length: 300 },
      (_, at) => ({ id: `run-${at}`, messages: conversation(...filler(at), at < 299 ? "Sorry." : "Rare.") }),
    ),
  );
  const rare = { name: "rare", detect: ({ text }) => text === "Rare." };
  const scan = await hc.scanMotif(runs, ["repeated-call", rare]);
  const html = await hc.toHtml([scan, runs]);
  const { document } = parseHTML(html);
  const examples = [...document.querySelectorAll("main > .hc > .hc-scroll")].slice(0, 2).flatMap((
    table,
  ) => [...table.querySelectorAll("a")]);
  assert.equal(examples.length, 4);
  for (const link of examples) {
    assert.match(document.querySelector(link.getAttribute("href")).textContent, /query|Rare/);
  }
  const leftOut = Number(/The steps of (\d+) runs were left out/.exec(html)[1]);
  assert.equal(leftOut + document.querySelectorAll(".runs > div").length, 300);
  assert.ok(html.length > 700_000 && html.length < 1e6);
});

async function savedNotebook() {
  const shown = (data) => ({ output_type: "display_data", metadata: {}, data });
  const outputs = [
    shown(await display(await hc.loadTrajectory(looping()))),
    { output_type: "stream", name: "stdout", text: [`\x1b[33mprinted ${KEY}\x1b[39m\n`, planted("stream")] },
    shown({
      "text/html":
        `<p style="background:url(/a)">foreign ${KEY}</p><meta http-equiv=refresh content="0;url=/b">${
          planted("html")
        }`,
    }),
  ];
  const cells = [
    {
      cell_type: "markdown",
      source: ["# Findings\n", "![picture](/c.png) [link](javascript:alert(1))\n", planted("prose")],
    },
    { cell_type: "code", source: `const key = "${KEY}";`, outputs },
  ];
  return { nbformat: 4, metadata: {}, cells };
}

Deno.test("a notebook's page can leave out its code, or its runs' text", async () => {
  using folder = tempFolder({ "study.ipynb": await savedNotebook() });
  const pages = [];
  for (const flags of [[], ["--no-code"], ["--no-text"]]) {
    pages.push(await report(folder, "study.ipynb", ...flags));
  }
  const holding = (pattern) => pages.map((page) => pattern.test(page));
  assert.deepEqual(holding(/>Findings<\/h1>[^]*<svg[^]*repeated-call/), [true, true, true]);
  assert.deepEqual(holding(/const<\/span> key/), [true, false, true]);
  assert.deepEqual(holding(/zebra|printed|foreign/), [true, true, false]);
  assert.deepEqual(holding(/Zq7Lw|<script|<[^<>]*(onerror|refresh|javascript:|url\()/), [
    false,
    false,
    false,
  ]);
});

testNeeding("chromium", "in a browser, pages fetch nothing, run nothing and fit a phone", async () => {
  using folder = tempFolder({ "study.ipynb": await savedNotebook() });
  await using browser = await openBrowser({ viewport: { width: 390, height: 800 } });
  const { page, requests, problems } = browser;
  const runs = [runWith(planted), await hc.loadTrajectory(looping())];
  const urls = [];
  for (const source of ["study.ipynb", runs]) {
    urls.push(pathToFileURL((await hc.writeReport(source, { cwd: folder.path })).path).href);
    await page.goto(urls.at(-1));
    assert.equal(await page.locator("script, [onerror]").count(), 0);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
  }
  await page.locator("a[href]").first().click();
  assert.ok(await page.locator(":target").isVisible());
  assert.deepEqual([requests, problems], [urls, []]);
});
