import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stringify } from "csv-stringify/sync";
import { readSuite } from "../../lib/features/suite/file/read_suite.ts";
import { draftSuite, HindcastError } from "../../mod.ts";
import { KEY } from "../compare/support.ts";
import { agentCommand, project, test } from "./support.ts";

test("a bad suite gets one line that names the key", async () => {
  await using at = await project({
    "bad.csv": "id,input\na,one, two\n",
    "bad.jsonl": '{"input":"a"}\n\n{"text":"b"}\n',
    "kinds.csv": 'text,kind\n"Where, and why?",question\nThanks,praise\n',
    "gap.csv": "Tasks\nid,Question\na,one\nb,\n",
  });
  const start = "command: run\ntasks:\n  - id: a\n";
  const cases = [
    [`${start}repeats: 3`, "suite.yaml:4: repeats: unknown key. Did you mean repeat?"],
    [`${start}repeat: 0`, "suite.yaml:4: repeat: must be a whole number from 1 to 10000."],
    [`${start}timeout: soon`, /^suite.yaml:4: timeout: must be seconds/],
    [`${start}  - id: b\n    imput: x`, "suite.yaml:5: tasks.1.imput: unknown key. Did you mean input?"],
    [`${start}  - id: b\n  - id: a`, 'suite.yaml:5: tasks.2: an earlier task has the id "a" too.'],
    [`${start}check:\n  - contain: x`, "suite.yaml:5: check.0.contain: unknown key. Did you mean contains?"],
    [`${start}check:\n  contains: {{expected}}`, /^suite.yaml:5: .*in quotes/],
    [
      `${start}check:\n  contains: "{{expected}}"`,
      /^suite.yaml:3: tasks.0: its check "contains" needs \{\{expected\}\}/,
    ],
    [`${start}check:\n  matches: "("`, /its check "matches": Invalid regular expression/],
    [`${start}check:\n  noMotif: nothing`, /There is no motif "nothing"/],
    [`${start}check:\n  judge: Is it right?`, /needs a judge/],
    [
      `${start}variants:\n  big:\n    modle: x`,
      "suite.yaml:6: variants.big.modle: unknown key. Did you mean model?",
    ],
    [`${start}variants:\n  - fix: nothing`, /^suite.yaml:5: variants.0.fix: There is no fix "nothing"/],
    ["command: run {{input}}\ntasks: [a]", /^suite.yaml:1: command: .*\$HINDCAST_INPUT/],
    ["tasks: [a]", /^suite.yaml:1: command: needs a value/],
    ["command: run", /^suite.yaml:1: tasks: needs a list/],
    ["command: run\ntasks: none.csv", "none.csv: no such file."],
    ["command: run\ntasks: bad.csv", /^bad.csv:2: a cell has no column/],
    ["command: run\ntasks: bad.jsonl", "bad.jsonl:3: the task: needs an id or an input; it has only text."],
    ["command: run\ntasks: gap.csv", "gap.csv:4: Question: needs a value."],
    ["command: run\ntasks: kinds.csv", /^kinds.csv:2: .*it has only text, kind/],
    [`command: run\ntasks: [${"x".repeat(130_000)}]`, /HINDCAST_INPUT is over 128,000 bytes/],
    [new Uint8Array([0xff, 0xfe, 99, 0]), "suite.yaml: not UTF-8 text; save it as UTF-8."],
  ];
  for (const [text, message] of cases) {
    at.write("suite.yaml", text);
    await assert.rejects(at.run("suite.yaml", { dryRun: true }), { name: "HindcastError", message });
  }
  await assert.rejects(
    at.run({ command: "run", tasks: [{ id: "a", chek: "x" }] }),
    /The suite: tasks.0.chek: unknown key/,
  );
});

test("any value in any place is a suite or a HindcastError", async () => {
  const some = (value) => fc.oneof(fc.constant(value), fc.jsonValue({ maxDepth: 2 }));
  const check = fc.record({ contains: some("a"), run: some("true") }, { requiredKeys: [] });
  const suite = fc.record({
    command: some("run"),
    tasks: fc.oneof(
      fc.jsonValue(),
      fc.array(fc.record({ id: some("a"), input: some("b"), vars: some({}), check })),
    ),
    variants: fc.oneof(fc.jsonValue(), fc.array(fc.record({ env: some({}), fix: some("f") }))),
    check: fc.oneof(fc.jsonValue(), check),
  }, { requiredKeys: ["command", "tasks"] });
  const holds = (given) =>
    readSuite(given).then(() => true, (error) => error instanceof HindcastError || Promise.reject(error));
  await fc.assert(fc.asyncProperty(suite, holds), { seed: 19, numRuns: 400 });
});

test("tasks read the same from a file however it was saved", async () => {
  await using at = await project();
  const rows = [{ id: "007", input: ' Say "hi",\nthen; stop', expected: "é", repo: "a/b" }, {
    id: "b",
    input: "x",
    repo: "",
  }];
  const read = async (
    name,
    text,
  ) => (at.write(name, text), (await readSuite({ command: "run", tasks: name }, at.cwd)).tasks);
  const inline = rows.map(({ repo, ...task }) => ({ ...task, vars: { repo } }));
  const { tasks } = await readSuite({ command: "run", tasks: inline });
  const csv = (delimiter) => stringify(rows, { header: true, delimiter });
  const files = {
    "a.csv": csv(","),
    "b.csv": `\ufeff${csv(";").replace("id;input", "ID ;Input").replaceAll("\n", "\r\n")};;;\r\n`,
    "c.csv": `sep=|\n${csv("|")}`,
    "titled.csv": `Refunds, "March"\n\n${csv(";")}`,
    "d.tsv": csv("\t"),
    "e.jsonl": `\ufeff${rows.map((row) => JSON.stringify(row)).join("\r\n\r\n")}`,
    "f.json": JSON.stringify(rows, null, 2),
  };
  for (const [name, text] of Object.entries(files)) assert.deepEqual(await read(name, text), tasks, name);
});

test("what looks like a number reaches the agent and the check as it was typed", async () => {
  await using at = await project({
    "suite.yaml": `command: [run, 1.0]
env: { PYTHON: 3.10, DEBUG: True }
maxCost: 1.50
tasks:
  - { id: 007, input: { price: 1.50 }, expected: 1.50, check: { contains: [0012] } }
variants:
  - fix: { temperature: 0.0 }`,
    "tasks.jsonl": '{"id":1234567890123456789,"Question":{"n":1.0},"expected":1.50}',
  });
  const { tasks: [task], variants: [{ command, env, fixes }], maxCost } = await readSuite(
    "suite.yaml",
    at.cwd,
  );
  assert.deepEqual(
    [task.id, task.input, task.expected, task.conditions[0].text, command, env.PYTHON, env.DEBUG],
    ["007", '{"price":1.5}', "1.50", "0012", ["run", "1.0"], "3.10", "True"],
  );
  assert.deepEqual([maxCost, fixes], [1.5, [{ temperature: 0 }]]);
  const { tasks: [{ id, input, expected }] } = await readSuite(
    { command: "run", tasks: "tasks.jsonl" },
    at.cwd,
  );
  assert.deepEqual([id, input, expected], ["1234567890123456789", '{"n":1.0}', "1.50"]);
});

test("a value in a pattern is plain text, under any flags, and stays readable", async () => {
  await using at = await project();
  const tasks = ["a-b é (1.5)", "a-b é (125)"].map((input) => ({ input, expected: "a-b é (1.5)" }));
  const check = { matches: "/^{{expected}}$/u" };
  const { runs } = await at.run({ command: 'echo "$HINDCAST_INPUT"', tasks, check });
  assert.deepEqual(runs.map(({ outcome }) => outcome.reason), [
    undefined,
    String.raw`The answer does not match /^a-b é \(1\.5\)$/u: "a-b é (125)".`,
  ]);
});

test("eval --from drafts a suite that runs, from the failed runs", async () => {
  await using at = await project();
  const input = `Refund: order #7\n- with "care", and ${KEY}`;
  await at.run({
    command: agentCommand,
    tasks: [{ id: "refund", input, check: "echo no refund; false" }, "Hello"],
  });
  assert.equal((await at.cli("eval", "incidents.yaml", "--from", "recorded:", "--failed")).code, 0);
  assert.match(at.read("incidents.yaml"), /# From run \w+, which failed: no refund/);
  const { tries } = await at.run("incidents.yaml", { repeat: 1 });
  assert.deepEqual(tries.map(({ task, answer }) => [task, answer.replace(/\[REDACTED.*/, KEY)]), [[
    "refund",
    input,
  ]]);
  assert.ok(!at.read("incidents.yaml").includes(KEY));

  await assert.rejects(draftSuite("recorded:", { cwd: at.cwd, out: "incidents.yaml" }), /exists already/);
  at.write("printed.yaml", (await at.cli("eval", "--from", "recorded:")).stdout);
  assert.equal((await at.run("printed.yaml", { dryRun: true })).grid.tasks.length, 2);
});
