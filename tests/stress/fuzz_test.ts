import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { load } from "js-yaml";
import * as hc from "../../mod.ts";
import { parseConfig } from "../../lib/store/config_schema.ts";
import { parseShell } from "../../lib/signals/shell.ts";
import { root } from "../support/cli.ts";
import { asLines } from "../support/folder.ts";
import { display } from "../views/support.ts";
import { firstProject, garbled, mistyped, RAW_FAULT, worksOrRefuses } from "./support.ts";

/** Set the variable to some thousands for a longer search. */
const NUM_RUNS = Number(Deno.env.get("HINDCAST_FUZZ_RUNS") ?? 40);
const RUN = "runs/e75ceff28394.jsonl.gz";

const stored = (name) => readFileSync(`${root}tests/fixtures/v1/${name}`);
const records = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

function damaged(name, text) {
  if (name.endsWith(".csv")) return garbled(text);
  const values = name.includes(".jsonl") ? mistyped(records(text)).map(asLines) : mistyped(load(text));
  return fc.oneof(
    garbled(text),
    values.map((value) => typeof value === "string" ? value : JSON.stringify(value)),
  );
}

async function useRun(options) {
  const run = await hc.loadTrajectory("last", options);
  const [scan, diagnosis] = [await hc.scanMotif(run), await hc.diagnose(run, options)];
  assert.deepEqual(scan.errors, []);
  const sending = { baseUrl: "http://127.0.0.1:9/v1", apiKey: "none", dryRun: true };
  const fix = { name: "all", hint: "Hm.", system: (text) => `${text}!`, messages: (text) => `${text}?` };
  await worksOrRefuses(() => hc.replay(run, 6, { ...options, ...sending, fix }));
  await hc.stepRows(run, options);
  return [run, diagnosis, await hc.trace(run, options), hc.diffDecisions(run, run)];
}

/** A file of the store or beside it, how it is used, and its text if the fixture has none. */
const inputs = [
  [
    ".hindcast/config.yaml",
    (options) => hc.scanMotif("last", undefined, options),
    `
maxCalls: 5
disabledMotifs: [blind-edit]
thresholds: { loop: 4, lowConfidence: 0.4 }
secretPatterns:
  - "acme_[0-9a-f]+"
prices: { scripted-1: { input: 0.5, output: 1.5 } }`,
  ],
  [".hindcast/motifs/edits/motif.yaml", (options) => hc.scanMotif("last", "edits", options)],
  [".hindcast/motifs/edits/annotations.jsonl", (options) => hc.testMotif("edits", options)],
  [".hindcast/labels.jsonl", (options) => hc.listRuns("recorded:", options)],
  [
    ".hindcast/sessions/first/session.json",
    async (options) => [hc.listSessions(options), await hc.listRuns("first", options)],
  ],
  [".hindcast/baselines/main.json", (options) => hc.diffDecisions("main", "last", options)],
  [`.hindcast/${RUN}`, useRun, gunzipSync(stored(RUN)).toString()],
  [
    "labels.csv",
    (options) => hc.importLabels("labels.csv", options),
    'run,outcome,task,reward\ne75c,pass,"a, b",0.5\n',
  ],
  [
    "book.ipynb",
    (options) => hc.writeReport("book.ipynb", options),
    JSON.stringify({
      nbformat: 4,
      metadata: { kernelspec: { language: "typescript" } },
      cells: [{ cell_type: "markdown", source: ["# Hi"] }, {
        cell_type: "code",
        source: "1",
        outputs: [
          { output_type: "stream", text: ["1"] },
          { output_type: "error", ename: "Error", evalue: "no" },
          { output_type: "display_data", data: { "text/html": ["<b>1</b>"], "image/png": "AA==" } },
        ],
      }],
    }),
  ],
];

for (const [name, use, text = stored(name.replace(".hindcast/", "")).toString()] of inputs) {
  Deno.test(`a damaged ${name} works, or is refused in Hindcast's own words`, async () => {
    using folder = firstProject({ [name]: text });
    const options = { cwd: folder.path };
    await use(options);
    const property = fc.asyncProperty(damaged(name, text), async (content) => {
      folder.write(name, content);
      const shown = await worksOrRefuses(async () => display(hc.show(await use(options), options)));
      assert.doesNotMatch(shown?.["text/plain"] ?? "", RAW_FAULT);
    });
    await fc.assert(property, { seed: 1, numRuns: NUM_RUNS, endOnFailure: true });
  });
}

Deno.test("the shell parser takes any line, and finds the program that ends a sound one", async () => {
  const syntax = fc.constantFrom(..."'\"\\;&|()<>#\n $`", "<<E", "\nE", "sudo ", "bash -c ", "2>&1", "x=1");
  const property = fc.property(fc.string({ unit: syntax, size: "medium" }), (text) => {
    for (const { program } of parseShell(text)) assert.equal(typeof program, "string");
    const quoted = `'${text.replace(/['<]/g, "")}'`;
    assert.deepEqual(parseShell(`echo ${quoted} && ls`).map(({ program }) => program), ["echo", "ls"]);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 * NUM_RUNS });
});

Deno.test("a config that was pasted, left unfinished or built to explode is refused with its cause", () => {
  const bomb = Array.from({ length: 40 }, (_, at) => `  - &a${at + 1} [*a${at}, *a${at}]`).join("\n");
  const cases = [
    ["```yaml\nmaxCalls: 1\n```", /remove the ``` lines/],
    ["version: 1\nmaxCalls:\u00a01\njudge: offline", /no-break space/],
    ["prices:\n  mine: { input: 1 }", /:2: prices.mine.output: needs a value/],
    ["version: one", /version: must be 1/],
    [`endpoints: ${"[".repeat(100_000)}`, /not valid YAML/],
    [`endpoints:\n  - &a0 [x]\n${bomb}`, /endpoints.0|not valid YAML/],
  ];
  for (const [text, cause] of cases) assert.throws(() => parseConfig(text, "config.yaml"), cause);
  assert.equal(parseConfig('version: "1"\nmaxCalls: 2', "config.yaml").maxCalls, 2);
});
