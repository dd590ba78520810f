import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { parseHTML } from "linkedom";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { display, looping, notebookOf, openBrowser } from "./support.ts";

const SQUARE =
  '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>';
const rows = [
  { error: "The payment amount does not add up to the total price of the booking", calls: 499 },
  { error: "get_reservation_details_of_the_customer", calls: 195 },
];
const bars = () => hc.chart((Plot) => Plot.barX(rows, { y: "error", x: "calls" }));

async function reportOf(folder, notebook) {
  folder.write("study.ipynb", notebook);
  return (await hc.writeReport("study.ipynb", { cwd: folder.path })).path;
}

Deno.test("a finding links to its step in another cell, and never to another run with the same id", async () => {
  using folder = tempFolder();
  const run = await hc.loadTrajectory({ id: "same", messages: looping() });
  const other = await hc.loadTrajectory({
    id: "same",
    messages: conversation(...Array(4).fill(["other", {}, "none"])),
  });
  const path = await reportOf(folder, await notebookOf(await hc.scanMotif(run), other, run));
  const { document } = parseHTML(Deno.readTextFileSync(path));
  const target = document.querySelector(".output td a").getAttribute("href");
  assert.match(document.querySelector(target).parentElement.textContent, /^5 .*zebra crossing/);
});

Deno.test("prose keeps its maths, tasks and prices, and links to headings in either style", async () => {
  using folder = tempFolder();
  const prose =
    "[a](#What's-new?) [b](#whats-new) [c](#gone)\n\nFrom $5 to $10 ($p_1 < q_1$).\n\n$$\n\\frac{a}{b}\n$$\n\n- [x] done\n- [ ] open";
  const { document } = parseHTML(
    Deno.readTextFileSync(await reportOf(folder, await notebookOf(prose, "## What's new?"))),
  );
  const links = [...document.querySelectorAll("a")].map((link) => link.getAttribute("href"));
  assert.deepEqual(links, [...Array(2).fill(`#${document.querySelector("h2").id}`), null]);
  assert.match(document.querySelector("main").textContent, /From \$5 to \$10 \(p1<q1\)/);
  assert.deepEqual(
    ["msub", "mfrac", "input[disabled]", "input[checked]"].map((tag) =>
      document.querySelectorAll(tag).length
    ),
    [2, 1, 2, 1],
  );
});

Deno.test("a report says that its notebook was never run, and drops a bar that an old one kept", async () => {
  const cell = { cell_type: "code", source: "1", execution_count: null, outputs: [] };
  const bar = { output_type: "display_data", data: { "text/plain": `${"█".repeat(24)} 9 of 9 files` } };
  using folder = tempFolder({
    "new.ipynb": { nbformat: 4, metadata: {}, cells: [cell] },
    "part.ipynb": {
      nbformat: 4,
      metadata: {},
      cells: [{ ...cell, execution_count: 1, outputs: [bar] }, cell],
    },
  });
  const { stdout } = await hindcast(["report", "new.ipynb"], { cwd: folder.path });
  assert.match(stdout, /never been run.*hindcast notebook run new\.ipynb/);
  const { warnings, path } = await hc.writeReport("part.ipynb", { cwd: folder.path });
  assert.match(warnings[0], /lacks the results of 1 cell/);
  assert.doesNotMatch(Deno.readTextFileSync(path), /█/);
});

testNeeding(
  "chromium",
  "in a browser, a notebook's report has its pictures, and each chart whole and once",
  async () => {
    using folder = tempFolder({ "my square.svg": SQUARE });
    const line = hc.chart((Plot) => Plot.line([[0, 0], [1, 5]], { marker: "arrow", clip: true }));
    const waffle = hc.chart((Plot) => Plot.waffleX(rows, { y: "error", x: "calls" }));
    const prose = "![file](my%20square.svg) ![pasted](attachment:a.svg) ![far](https://example.com/a.png)";
    const notebook = await notebookOf(prose, bars(), line, waffle, await hc.loadTrajectory(looping()));
    notebook.cells[0].attachments = { "a.svg": { "image/svg+xml": btoa(SQUARE) } };
    const url = pathToFileURL(await reportOf(folder, notebook)).href;
    await using browser = await openBrowser();
    const { page, requests } = browser;
    await page.goto(url);
    assert.deepEqual(await page.$$eval("img", (all) => all.map((image) => image.naturalWidth)), [9, 9]);
    const referenced = await page.$$eval(
      "svg *",
      (all) =>
        all.flatMap((node) =>
          [...node.attributes].flatMap(({ value }) => /^url\(#(.*)\)/.exec(value)?.[1] ?? [])
        )
          .map((id) => document.getElementById(id)?.tagName),
    );
    assert.deepEqual(new Set(referenced), new Set(["clipPath", "marker", "pattern"]));
    for (const width of [1200, 390]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await page.locator("svg:visible").count(), 4);
      const boxes = (selector) =>
        page.locator("figure").first().locator(`${selector}:visible`).evaluateAll((all) =>
          all.map((node) => node.getBoundingClientRect().toJSON())
        );
      const [[frame], [long, short], labels] = [await boxes("svg"), await boxes("rect"), await boxes("text")];
      assert.ok(
        frame.right <= width &&
          [long, ...labels].every(({ left, right }) => left >= frame.left && right <= frame.right + 1),
      );
      assert.ok(Math.abs(long.width / short.width - 499 / 195) < 0.05);
    }
    await page.getByText("Unfold all").click();
    assert.equal(await page.locator(".hc-call:visible").count(), 3);
    assert.deepEqual(requests, [url]);
  },
);

testNeeding("chromium", "saved charts stay pictures when a fresh cell brings the style sheet", async () => {
  const saved = [await display(bars()), await display(await hc.loadTrajectory(looping()))].map((bundle) =>
    bundle["text/html"]
  );
  // What Jupyter leaves of an output that it does not trust.
  const untrusted = saved.map((html) =>
    html.replace(/<style>.*?<\/style>/s, "").replace(/<svg.*?<\/svg>/gs, "0 100 200")
  );
  await using browser = await openBrowser();
  const { page } = browser;
  for (const width of [1200, 390]) {
    await page.setViewportSize({ width, height: 800 });
    await page.setContent(untrusted.join("") + saved[1]);
    assert.deepEqual(
      await page.locator("img:visible").evaluateAll((all) => all.map((image) => image.naturalWidth > 0)),
      [true, true],
    );
    assert.equal(await page.locator("svg:visible").count(), 1);
    assert.doesNotMatch(await page.innerText("body"), /0 100 200/);
  }
});

Deno.test("without text, a notebook's page has no empty column, and its code is highlighted", async () => {
  using folder = tempFolder();
  const notebook = await notebookOf(await hc.scanMotif(looping()));
  notebook.cells[0].source = "const scan = await hc.scanMotif(runs);";
  folder.write("study.ipynb", notebook);
  const titles = [];
  for (const text of [true, false]) {
    const { path } = await hc.writeReport("study.ipynb", { cwd: folder.path, text });
    const { document } = parseHTML(Deno.readTextFileSync(path));
    assert.equal(document.querySelector(".hc-source .hljs-keyword").textContent, "const");
    titles.push([...document.querySelectorAll("th")].map(({ textContent }) => textContent));
  }
  assert.deepEqual(titles, [["step", "evidence"], ["step"]]);
});
