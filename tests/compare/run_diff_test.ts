import assert from "node:assert/strict";
import * as fc from "fast-check";
import { seededRandom } from "../../lib/stats/random.ts";
import { diffDecisions } from "../../mod.ts";
import { chat, decided, KEY, picks } from "./support.ts";

const typesOf = ({ changes }) => changes.map(({ type }) => type);

function runOfChoices(choices) {
  const steps = choices.map((choice, index) => ({
    index,
    thread: 0,
    role: "span",
    text: "",
    toolCalls: [],
    decision: { name: "pick", options: [], chosen: String(choice) },
  }));
  return { id: "run", format: "test", steps, threads: [{}], tools: [], warnings: [] };
}

const diffChoices = (before, after) =>
  diffDecisions(runOfChoices(before), runOfChoices(after), { motifs: [] });

Deno.test("each difference between recorded decisions is one change", async () => {
  const [plan, tool, check] = [["plan", "a", 0.9], ["tool", "b", 0.8], ["check", "c", 0.9]];
  const before = await decided([plan, tool, check]);
  const cases = [
    [[plan, tool, check], [], false],
    [[plan, ["tool", "b", 0.83, ["c", "b", "a"]], check], [], false],
    [[plan, ["tool", "b", 0.68], check], ["confidence"], false],
    [[plan, ["tool", "b", 0.6], check], ["confidence"], true],
    [[plan, ["tool", "c", 0.6], check], ["choice"], true],
    [[plan, ["tool", "b", 0.8, ["a", "b"]], check], ["options"], true],
    [[["greet", "a", 0.9], plan, tool, check], ["added"], true],
    [[plan, ["tool", "b", 0.95], tool, check], ["added"], true],
    [[plan, check], ["removed"], true],
  ];
  for (const [decisions, types, material] of cases) {
    const diff = await diffDecisions(before, await decided(decisions));
    assert.deepEqual([typesOf(diff), diff.material, diff.failed, diff.regression], [
      types,
      material,
      material,
      false,
    ]);
    assert.deepEqual(JSON.parse(JSON.stringify(diff)), diff);
  }
});

Deno.test("one inserted call is one change, found by its arguments, and does not fail a model's run", async () => {
  const read = (file) => ["read", { file }, `text of ${file}`];
  const diff = await diffDecisions(
    await chat(read("a"), read("c"), "Done."),
    await chat(read("a"), read("b"), read("c"), "Over."),
  );
  assert.deepEqual(typesOf(diff), ["added"]);
  assert.deepEqual(diff.firstDivergence.after, {
    step: 3,
    name: "next action",
    chosen: "read",
    input: "file: b",
  });
  assert.deepEqual([diff.material, diff.failed], [true, false]);
});

Deno.test("two runs of a model fail on a worse outcome, a new error-level mistake or a budget", async () => {
  const run = await chat(["read"], "Done.");
  const [won, lost] = [true, false].map((success) => ({ ...run, outcome: { success } }));
  assert.deepEqual([(await diffDecisions(won, lost)).failed, (await diffDecisions(lost, won)).failed], [
    true,
    false,
  ]);

  const sorry = await chat(["read"], "Sorry.");
  const motif = (severity) => ({
    name: "sorry",
    description: "",
    severity,
    detect: ({ text }) => text === "Sorry.",
  });
  assert.equal((await diffDecisions(run, sorry, { motifs: motif("error") })).regression, true);
  assert.equal((await diffDecisions(sorry, sorry, { motifs: motif("error") })).regression, false);
  assert.equal((await diffDecisions(run, sorry, { motifs: motif("warning") })).regression, false);

  const [cheap, dear] = [1, 1.5].map((cost) => ({ ...run, totals: { cost } }));
  const fails = async (budget) => (await diffDecisions(cheap, dear, { budget })).failed;
  assert.deepEqual([await fails(undefined), await fails({ cost: 0.5 }), await fails({ cost: 0.2 })], [
    false,
    false,
    true,
  ]);
  assert.match(
    (await diffDecisions(cheap, dear, { budget: { tokens: 0.2 } })).unchecked,
    /no figure for tokens/,
  );
});

Deno.test("a changed prompt, tool or model is named, and is a cause rather than a change of behaviour", async () => {
  const configured = async (rule, tools, model) => {
    const run = await chat("Done.");
    Object.assign(run.steps[1], {
      model,
      changed: { system: `${"Be brief. ".repeat(99)}Use ${KEY}. ${rule}` },
    });
    return { ...run, tools };
  };
  const diff = await diffDecisions(
    await configured("Never refund.", [{ name: "find" }, { name: "pay" }], "small"),
    await configured("Always refund.", [{ name: "find", description: "Finds." }, { name: "mail" }], "large"),
  );
  assert.deepEqual(diff.changes.map(({ summary }) => summary), [
    "The system prompt differs",
    "Tools: added mail; removed pay; redefined find",
    "Model: small → large",
  ]);
  assert.match(diff.changes[0].after, /REDACTED.*Always refund/);
  assert.equal(diff.material, false);
});

Deno.test("the interleaving of agents that work side by side is no change", async () => {
  const interleaved = async (labels, threads, letters) => {
    const run = await decided(picks(letters));
    threads.forEach((thread, at) => run.steps[at + 1].thread = thread);
    return { ...run, threads: [{}, ...labels.map((label) => ({ label }))] };
  };
  const before = await interleaved(["x", "y"], [1, 2, 1, 2], "acbc");
  assert.deepEqual(
    (await diffDecisions(before, await interleaved(["y", "x"], [1, 1, 2, 2], "ccab"))).changes,
    [],
  );
});

Deno.test("the changes turn the old choices into the new", async () => {
  const choices = fc.array(fc.nat(3), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(choices, choices, async (before, after) => {
      const { changes } = await diffChoices(before, after);
      const untouched = (list, side) =>
        list.filter((_, step) => !changes.some((change) => change[side]?.step === step));
      assert.deepEqual(untouched(before, "before"), untouched(after, "after"));
    }),
    { seed: 1 },
  );
});

Deno.test("long runs align around scattered edits and a long insertion, however repetitive they are", async () => {
  const random = seededRandom(5);
  for (const choice of [(at) => at, () => Math.floor(random() * 2), (at) => at % 3]) {
    const before = Array.from({ length: 12_000 }, (_, at) => choice(at));
    const edited = before.flatMap((item, at) =>
      at % 1000 === 100 ? [item, "new"] : at % 1000 === 600 ? [] : [item]
    );
    assert.equal((await diffChoices(before, edited)).changes.length, 24);
  }
  const before = Array.from({ length: 12_000 }, () => Math.floor(random() * 4));
  const after = ["first", ...before.slice(0, 6000), ...Array(900).fill("new"), ...before.slice(6000), "last"];
  assert.equal((await diffChoices(before, after)).changes.length, 902);
});

Deno.test("the argument that changed is shown first", async () => {
  const write = (path) => chat(["write", { text: "word ".repeat(500), path }]);
  const [{ before, after }] = (await diffDecisions(await write("a.txt"), await write("b.txt"))).changes;
  assert.deepEqual([before, after].map(({ input }) => input.split(",")[0]), ["path: a.txt", "path: b.txt"]);
});
