import assert from "node:assert/strict";
import { builtinMotifs, HindcastError, loadTrajectory, scanMotif } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const calls = (step, tool) => step.toolCalls.some((call) => call.name === tool);
const blindEdit = {
  name: "blind",
  description: "Edits before reading",
  detect: (step, past) => calls(step, "edit") && past.calls("read").length === 0,
};
const stuck = conversation(
  ...Array(5).fill(["search", { query: "x" }, "Error: index missing"]),
  "Done, it all works.",
);

Deno.test("a motif sees only what came before its step", async () => {
  const { hits } = await scanMotif(conversation(["edit", { path: "a" }], ["read"], ["edit"]), blindEdit);
  assert.deepEqual(hits.map(({ step, motif, severity, note }) => [step, motif, severity, note]), [
    [1, "blind", "warning", 'edit({"path":"a"})'],
  ]);
});

Deno.test("the past pairs results with calls, and finds identical calls whatever their key order", async () => {
  const seen = [];
  await scanMotif(conversation(["get", { a: 1, b: 2 }, "first"], ["get", { b: 2, a: 1 }, "second"]), {
    name: "probe",
    description: "",
    detect(step, past) {
      const earlier = step.toolCalls.flatMap((call) => past.identical(call)).map(({ result }) => result.text);
      seen.push([past.steps.length, past.last()?.index, past.callOf(step)?.step.index, earlier]);
      return false;
    },
  });
  assert.deepEqual(seen, [[0, undefined, undefined, []], [1, 0, undefined, []], [2, 1, 1, []], [
    3,
    2,
    undefined,
    ["first"],
  ], [4, 3, 3, []]]);
});

Deno.test("the past is one thread's, and past.run is the whole run's", async () => {
  const run = await loadTrajectory(conversation(["read"], ["edit"]));
  const split = {
    ...run,
    threads: [{}, {}],
    steps: run.steps.map((step) => ({ ...step, thread: step.index < 3 ? 0 : 1 })),
  };
  const acrossThreads = {
    ...blindEdit,
    name: "across",
    detect: (step, past) => blindEdit.detect(step, past.run),
  };
  const { hits } = await scanMotif(split, [blindEdit, acrossThreads]);
  assert.deepEqual(hits.map(({ motif }) => motif), ["blind"]);
});

Deno.test("a tracker folds in each step once", async () => {
  let folds = 0;
  const tracker = {
    start: () => ({ results: 0 }),
    add: (state, _, call) => (folds++, state.results += call ? 1 : 0),
  };
  const third = {
    name: "third",
    description: "",
    detect: (step, past) => past.track(tracker).results === 2 && step.role === "tool",
  };
  const { hits } = await scanMotif(conversation(["a"], ["b"], ["c"]), third);
  assert.deepEqual([hits.map(({ step }) => step), folds], [[6], 6]);
});

Deno.test("a tracker gets the call that a result answers, however its add declares it", async () => {
  const adds = [
    (names, _step, call = undefined) => names.push(call?.name),
    (names, _step, { name } = {}) => names.push(name),
    (names, _step, ...rest) => names.push(rest[0]?.name),
    function (names, _step) {
      names.push(arguments[2]?.name);
    },
  ];
  for (const add of adds) {
    const tracker = { start: () => [], add };
    const detect = (step, past) => step.text === "Done." && past.track(tracker).filter(Boolean).join();
    const { hits } = await scanMotif(conversation(["a"], ["b"], "Done."), {
      name: "m",
      description: "",
      detect,
    });
    assert.deepEqual(hits.map(({ note }) => note), ["a,b"], String(add));
  }
});

Deno.test("a motif that throws or is async is an error row, and the scan goes on", async () => {
  const { hits, errors } = await scanMotif(conversation(["edit"]), [
    { name: "throws", description: "", detect: (step) => step.toolCalls[0].name === "none" },
    { name: "async", description: "", detect: () => Promise.resolve(false) },
    { name: "wild", description: "", detect: () => false, end: () => [{ step: 99, note: "" }] },
    blindEdit,
  ]);
  assert.deepEqual(hits.map(({ motif }) => motif), ["blind"]);
  assert.deepEqual(errors.map(({ motif }) => motif), ["throws", "async", "wild"]);
  assert.match(errors[1].message, /must not be async/);
});

Deno.test("a malformed, unknown or doubly named motif is refused", async () => {
  for (
    const [motifs, message] of [
      [{ name: "x", description: "" }, /needs a detect/],
      [{ ...blindEdit, severity: "fatal" }, /error, warning or note/],
      [["no-such", blindEdit], /no motif "no-such"/],
      [[blindEdit, { ...blindEdit }], /Two motifs are named blind/],
    ]
  ) {
    await assert.rejects(
      scanMotif(stuck, motifs),
      (error) => error instanceof HindcastError && message.test(error.message),
    );
  }
});

Deno.test("the summary gives each motif's share of failed and of successful runs, as plain JSON", async () => {
  const [blind, careful] = await Promise.all(
    [conversation(["edit"]), conversation(["read"], ["edit"])].map((run) => loadTrajectory(run)),
  );
  const runs = [[blind, true], [blind, false], [blind, false], [careful, true]].map((
    [run, success],
    index,
  ) => ({
    ...run,
    id: `run-${index}`,
    outcome: { success },
  }));
  const result = await scanMotif(runs, blindEdit);
  const [{ share, failed, succeeded, examples }] = result.motifs;
  assert.deepEqual([share, failed, succeeded].map(({ runs, of }) => [runs, of]), [[3, 4], [2, 2], [1, 2]]);
  assert.deepEqual([share.rate.low.toFixed(3), share.rate.high.toFixed(3)], ["0.301", "0.954"]);
  assert.equal(examples[0].trajectory, "run-1");
  assert.deepEqual(JSON.parse(JSON.stringify(result)), { ...result });
});

Deno.test("a narrowed scan keeps step numbers and the whole past", async () => {
  const messages = conversation(["edit"], ["edit"], ["read"], ["edit"]);
  const { hits } = await scanMotif(messages, blindEdit, { from: 3 });
  assert.deepEqual(hits.map(({ step }) => step), [3]);
});

Deno.test("scan --fail exits 1 on an error, 0 when clean, and 2 with nothing to check", async () => {
  using folder = tempFolder({
    "stuck.json": stuck,
    "fine.json": conversation("Hello."),
    "empty/notes.txt": "none",
  });
  const scan = (...args) => hindcast(["scan", ...args], { cwd: folder.path });
  const results = await Promise.all([
    scan("stuck.json"),
    scan("stuck.json", "--fail"),
    scan("fine.json", "--fail"),
    scan("empty", "--fail"),
  ]);
  assert.deepEqual(results.map(({ code }) => code), [0, 1, 0, 2]);
  assert.match(results[0].stdout, /unchanged-retry/);
});

Deno.test("the config switches motifs off, and a mistake in it is named with its line", async () => {
  const names = builtinMotifs.map(({ name }) => name);
  using folder = tempFolder({ ".hindcast/config.yaml": `\uFEFFdisabledMotifs: [${names.slice(1)}]\r\n` });
  const { motifs } = await scanMotif(stuck, undefined, { cwd: folder.path });
  assert.deepEqual(motifs.map(({ name }) => name), [names[0]]);
  for (
    const [text, message] of [
      ["model: a\nthresholds:\n  loop: many\n", /config\.yaml:3: thresholds\.loop: /],
      ["# jugde: a\nmodel: a\njugde: b\n", /config\.yaml:3: jugde: unknown key/],
      ["model: a\n\tjudge: [b\n", /config\.yaml:2: not valid YAML/],
    ]
  ) {
    folder.write(".hindcast/config.yaml", text);
    await assert.rejects(scanMotif(stuck, undefined, { cwd: folder.path }), message);
  }
});
