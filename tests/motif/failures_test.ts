import assert from "node:assert/strict";
import { listRuns, loadTrajectory, scanMotif, stepRows, testHint } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

const LOG_FILE = `Error: a line of the file\n${"and another\n".repeat(50)}`;

/** Each is a tool, its arguments, its result, and whether that is a failure. */
const RESULTS = [
  ["pay", {}, '{"error": "card declined"}', true],
  ["pay", { card: 2 }, '{"error": null}', false],
  ["jobs", {}, '{"jobs": [{"status": "failed"}]}', false],
  ["bash", { command: "pytest" }, "2 failed, 5 passed", true],
  ["bash", { command: "make" }, "exit code 2", true],
  ["bash", { command: "grep x a.txt" }, "exit code 1", false],
  ["bash", { command: "cat a.log" }, "ok\nERROR: an old one", false],
  ["fetch", {}, "403 Forbidden", true],
];

const openaiMessages = (results) =>
  results.flatMap(([name, input, content], at) => [
    {
      role: "assistant",
      tool_calls: [{ id: `c${at}`, function: { name, arguments: JSON.stringify(input) } }],
    },
    { role: "tool", tool_call_id: `c${at}`, content },
  ]);
const anthropicMessages = (results) =>
  results.flatMap(([name, input, content], at) => [
    { role: "assistant", content: [{ type: "tool_use", id: `c${at}`, name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `c${at}`, content }] },
  ]);
const logOf = (
  messages,
) => [{ role: "user", content: "Go." }, ...messages, { role: "assistant", content: "Done." }];

const FAILED_STEPS = RESULTS.flatMap(([, , , failed], at) => failed ? 2 * at + 2 : []);
const declared = { name: "declared", description: "", match: { failed: true } };
const inCode = { name: "in-code", description: "", detect: (step) => step.error !== undefined };
const hitSteps = async (runs, motif, options) =>
  (await scanMotif(runs, motif, options)).hits.map(({ step }) => step);

for (const [api, messagesOf] of Object.entries({ openai: openaiMessages, anthropic: anthropicMessages })) {
  Deno.test(`motifs, hints, signals, rows and ls see the same failures in ${api} messages`, async () => {
    using folder = tempFolder({
      "log.json": logOf(messagesOf(RESULTS)),
      "signal.ts": `import { failureOf } from "@hindcast/toolkit/signals";
        export default { description: "", detect: (step) => failureOf(step) ?? false };`,
    });
    const options = { cwd: folder.path };
    for (const motif of [declared, inCode, "signal.ts"]) {
      assert.deepEqual(await hitSteps("log.json", motif, options), FAILED_STEPS);
    }
    await hindcast(["hint", "create", "skeleton"], options);
    const { firings } = await testHint("log.json", "skeleton", options);
    assert.deepEqual(firings.map(({ step }) => step - 1), FAILED_STEPS);
    const rows = await stepRows("log.json", options);
    assert.deepEqual(rows.filter(({ failed }) => failed).map(({ step }) => step), FAILED_STEPS);
    assert.equal((await listRuns("log.json", options)).runs[0].errors, FAILED_STEPS.length);
  });
}

Deno.test("the motif skeleton finds a call made again after an error in JSON", async () => {
  using folder = tempFolder({ "log.json": logOf(openaiMessages([RESULTS[0], RESULTS[0]])) });
  await hindcast(["motif", "create", "again"], { cwd: folder.path });
  assert.deepEqual(await hitSteps("log.json", "again", { cwd: folder.path }), [3]);
});

Deno.test("where results have a flag, a file that opens with an error is no failure", async () => {
  const read = [["read", { path: "old.log" }, LOG_FILE]];
  assert.deepEqual(await hitSteps(logOf(anthropicMessages(read)), declared), []);
  assert.deepEqual(await hitSteps(logOf(openaiMessages(read)), declared), [2]);
});

Deno.test("a run that was built by hand or saved without errors shows them too, and is not changed", async () => {
  const loaded = await loadTrajectory(logOf(openaiMessages(RESULTS)));
  const bare = { ...loaded, steps: loaded.steps.map(({ error: _error, ...step }) => Object.freeze(step)) };
  using folder = tempFolder({ "saved.json": bare });
  for (const run of [bare, folder.at("saved.json")]) {
    for (const motif of [declared, inCode]) assert.deepEqual(await hitSteps(run, motif), FAILED_STEPS);
  }
});
