import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const tools = ["pay", "look"].map((name) => ({
  type: "function",
  function: { name, parameters: { type: "object" } },
}));
const runsOf = (success, ...turns) =>
  Array.from(
    { length: 8 },
    (_, n) => ({ id: `${success}-${n}`, tools, messages: conversation(...turns), outcome: { success } }),
  );

/** A scripted model that pays what its system prompt tells it to, and otherwise does as `unfixed` says. */
function scripted(unfixed) {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const order = JSON.stringify((await request.json()).messages).match(/Do: (\w+) (\d+)/);
    const [name, amount] = order?.slice(1) ?? unfixed;
    const call = { id: "1", type: "function", function: { name, arguments: `{"amount":${amount}}` } };
    const message = name
      ? { role: "assistant", content: null, tool_calls: [call] }
      : { role: "assistant", content: "Bye." };
    return Response.json({ choices: [{ message, finish_reason: "stop" }] });
  });
}

for (
  const [mistake, failed, unfixed] of [
    ["a wrong argument", [["pay", { amount: 50 }], "Paid."], ["pay", 50]],
    ["a missing call", ["Bye."], []],
  ]
) {
  Deno.test(`an experiment on ${mistake} counts as right only what passing runs did`, async () => {
    using folder = tempFolder({});
    await using server = scripted(unfixed);
    const first = mistake === "a missing call" ? [["look"]] : [];
    const runs = [
      ...runsOf(true, ...first, ["pay", { amount: 5 }], "Paid."),
      ...runsOf(false, ...first, ...failed),
    ];
    const { causes: [{ motif }] } = await hc.explain(runs, { cwd: folder.path });
    const { fixes } = await hc.experiment(runs.slice(8), motif, {
      cwd: folder.path,
      model: "openai:scripted",
      baseUrl: `http://127.0.0.1:${server.addr.port}/v1`,
      apiKey: "none",
      seed: 1,
      fixes: [{ name: "right", appendSystem: "Do: pay 5" }, { name: "dodges", appendSystem: "Do: look 1" }],
    });
    const verdicts = Object.fromEntries(fixes.map(({ name, verdict }) => [name, verdict]));
    assert.notEqual(verdicts.dodges, "improved");
    assert.equal(verdicts.right, "improved");
  });
}

Deno.test("a reply that makes the look-up that a wrong value came without is right", async () => {
  using folder = tempFolder({});
  await using server = scripted(["pay", 50]);
  const runs = [
    ...runsOf(true, ["look", {}, "5"], ["pay", { amount: 5 }], "Paid."),
    ...runsOf(false, ["pay", { amount: 50 }], "Paid."),
  ];
  const { causes: [{ motif }] } = await hc.explain(runs, { cwd: folder.path });
  const { fixes } = await hc.experiment(runs.slice(8), motif, {
    cwd: folder.path,
    model: "openai:scripted",
    baseUrl: `http://127.0.0.1:${server.addr.port}/v1`,
    apiKey: "none",
    seed: 1,
    fixes: [{ name: "looks", appendSystem: "Do: look 1" }, { name: "guesses", appendSystem: "Do: pay 7" }],
  });
  assert.deepEqual(fixes.filter(({ verdict }) => verdict === "improved").map(({ name }) => name), ["looks"]);
});
