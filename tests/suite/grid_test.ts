import assert from "node:assert/strict";
import * as hc from "../../mod.ts";

const runOf = ([agent, model], at) => ({
  id: `run-${at}`,
  format: "test",
  steps: [{ index: 0, thread: 0, role: "assistant", text: "Done.", toolCalls: [], model }],
  threads: [{}],
  tools: [],
  warnings: [],
  metadata: { agent },
  outcome: { success: true },
});

Deno.test("a grid's columns are models where each is of one agent, and else agents", async () => {
  const fieldOf = async (...pairs) => (await hc.gridOfRuns(pairs.map(runOf))).by;
  assert.equal(await fieldOf(["a", "x"], ["a", "y"], ["b", "z"]), "model");
  assert.equal(await fieldOf(["a", "x"], ["a", "y"], ["b", "y"], ["b", "z"]), "agent");
  assert.equal(await fieldOf(["a", "x"], ["b", "y"]), "agent");
});
