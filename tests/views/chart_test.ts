import assert from "node:assert/strict";
import { parseHTML } from "linkedom";
import * as hc from "../../mod.ts";
import { display, KEY, looping } from "./support.ts";

const rows = [
  { error: "The payment amount does not add up to the total price of the booking", calls: 499 },
  { error: "short", calls: 195, late: 1 },
];
const drawn = async (draw) => parseHTML((await display(hc.chart(draw)))["text/html"]).document;

Deno.test("a chart is drawn from options, a mark, marks, or either way of calling plot", async () => {
  const bars = (Plot) => Plot.barX(rows, { y: "error", x: "calls" });
  const ways = [
    (Plot) => ({ marks: [bars(Plot)] }),
    bars,
    (Plot) => [bars(Plot), Plot.ruleX([0])],
    (Plot) => Plot.plot({ marks: [bars(Plot)] }),
    (Plot) => bars(Plot).plot({ grid: true }),
  ];
  for (const way of ways) assert.equal((await drawn(way)).querySelectorAll(".hc-wide rect").length, 2);
});

Deno.test("a legend is drawn for names, numbers and symbols", async () => {
  const legendOf = async (scale, channel) =>
    (await drawn((Plot) => ({
      [scale]: { legend: true },
      marks: [Plot.dot(rows, { x: "calls", ...channel })],
    })))
      .querySelector("figcaption").textContent;
  assert.match(await legendOf("color", { fill: "error" }), /■short/);
  assert.match(await legendOf("color", { fill: "calls" }), /195 █+ 499/);
  assert.match(await legendOf("opacity", { opacity: "calls" }), /█+ 499/);
  assert.match(await legendOf("symbol", { symbol: "error" }), /short/);
});

Deno.test("a mistyped field is named, also inside a transform, and a colour or a sparse field is none", async () => {
  const mistakes = [
    (Plot) => Plot.barX(rows, { y: "eror", x: "calls" }),
    (Plot) => Plot.barX(rows, Plot.groupY({ x: "count" }, { y: "eror" })),
    (Plot) => Plot.dot(rows, { x: { value: "eror" } }),
  ];
  for (const draw of mistakes) {
    await assert.rejects(drawn(draw), /no field "eror"\. They have: error, calls, late\./);
  }
  await drawn((Plot) =>
    Plot.dot(rows, { x: "late", y: (row) => row.absent ?? 0, fill: "red", symbol: "star" })
  );
  await assert.rejects(drawn(() => {}), /must return a mark/);
});

Deno.test("a secret is in no form of a chart, though its label is wrapped", async () => {
  const page = await drawn((Plot) => Plot.barX([{ tool: KEY, calls: 1 }], { y: "tool", x: "calls" }));
  const picture = atob(page.querySelector("img").getAttribute("src").split(",")[1]);
  for (const form of [page.toString(), picture]) assert.doesNotMatch(form, /Zq7|Xv9K/);
});

Deno.test("ticks along a few seconds or days are all unlike", async () => {
  for (const gap of [100, 2000, 86_400_000]) {
    const runs = Array.from({ length: 20 }, (_, at) => {
      const start = Date.UTC(2026, 0, 5) + at * gap;
      const steps = [{ index: 0, thread: 0, role: "user", text: "Hi", toolCalls: [], start, end: start }];
      return {
        id: `r${at}`,
        format: "test",
        steps,
        threads: [{}],
        tools: [],
        warnings: [],
        outcome: { success: at % 3 > 0 },
      };
    });
    const { document } = parseHTML(await hc.toHtml(await hc.trends(runs)));
    const ticks = [...document.querySelector("svg").querySelectorAll("text")].map(({ textContent }) =>
      textContent
    )
      .filter((text) => /\d[:-]\d/.test(text));
    assert.ok(ticks.length > 1 && new Set(ticks).size === ticks.length, ticks.join());
  }
});

Deno.test("in a notebook, a link in a chart has no plain href, on which JupyterLab would throw", async () => {
  const own = hc.chart((Plot) => Plot.dot(rows, { x: "calls", href: () => "#top" }));
  for (const value of [await hc.loadTrajectory(looping()), own]) {
    const links = parseHTML((await display(value))["text/html"]).document.querySelectorAll("svg a");
    assert.ok(links.length > 0);
    for (const link of links) {
      assert.deepEqual([link.hasAttribute("href"), link.hasAttribute("xlink:href")], [false, true]);
    }
  }
});

Deno.test("each of Plot's warnings is printed once for a chart", async () => {
  const [{ warn }, printed] = [console, []];
  console.warn = (message) => printed.push(message);
  try {
    await drawn((Plot) => Plot.dot([{ size: "1" }, { size: "2" }], { x: "size" }));
  } finally {
    console.warn = warn;
  }
  assert.equal(printed.length, 1);
  assert.match(printed[0], /strings that appear to be numbers/);
});
