import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { configFor } from "../../lib/features/notebook/config.ts";
import { joined, readNotebook } from "../../lib/features/notebook/file.ts";
import { runNotebook } from "../../lib/features/notebook/notebook.ts";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

/** What each guide's prose says that its outputs show. */
const lessons = {
  "1-tour.ipynb": [
    /^▌ \d+ of 36 runs failed\. \d+ causes? explain/,
    /Their calls first differ/,
    /Step \d+: /,
  ],
  "2-why-this-run-failed.ipynb": [/Step \d+: assistant[^]*blind-edit/],
  "3-what-keeps-going-wrong.ipynb": [/^▌ \d+ of 18 runs failed/, /hits? of blames-flakiness/],
  "4-prove-a-fix.ipynb": [
    /works on [^]*changed materially/,
    /read-first\W+improved/,
    /be-careful\W+inconclusive/,
  ],
  "5-did-behaviour-change.ipynb": [/changed materially/, /Their calls first differ/],
};

/** The plain text of a notebook's results, each of which must be there in HTML too. */
function resultsOf(path) {
  const cells = readNotebook(path).cells.filter(({ cell_type }) => cell_type === "code");
  return cells.map(({ outputs, source }) => {
    const data = outputs.find(({ output_type }) => output_type === "execute_result")?.data;
    assert.ok(data?.["text/html"], `No display for: ${joined(source)}`);
    return joined(data["text/plain"]);
  }).join("\n");
}

Deno.test("every guide is committed with its outputs, and no folder of a machine", () => {
  const folder = join(root, "notebooks");
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.endsWith(".ipynb")).sort(),
    Object.keys(lessons),
  );
  for (const name of Object.keys(lessons)) {
    assert.doesNotMatch(resultsOf(join(folder, name)), /\/(tmp|home|root|Users)\/|file:\/\//);
  }
});

for (const [name, patterns] of Object.entries(lessons)) {
  Deno.test(`${name} runs on the real kernel, and shows what it says`, async () => {
    using folder = tempFolder();
    for (const part of ["notebooks", "examples"]) {
      cpSync(join(root, part), folder.at(part), { recursive: true });
    }
    const config = JSON.parse((await configFor(folder.path)).text);
    // The example agent imports it.
    config.imports.openai = import.meta.resolve("openai");
    folder.write("deno.json", config);
    const results = resultsOf((await runNotebook(folder.at("notebooks", name))).path);
    for (const pattern of patterns) assert.match(results, pattern);
  });
}
