import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { smallSession } from "./claude_log.ts";

const stuck = conversation(
  ...Array(4).fill(["search", { query: "refund" }, "Error: index missing"]),
  "Done.",
);
const project = () =>
  tempFolder({
    ".hindcast/config.yaml": "",
    "logs/stuck.json": {
      messages: stuck,
      metadata: { agent: "old", size: 7, tags: "x,y" },
      outcome: { success: false, reason: "No refund." },
    },
    "logs/fine.json": {
      messages: conversation(["book", { seat: "4A" }], "Booked\0 it."),
      metadata: { agent: "new", size: 12 },
      outcome: { success: true },
    },
    "logs/s1.jsonl": String(smallSession("s1")),
    "other/secret.json": conversation("Another project's refund."),
  });

Deno.test("SQL sees the rows that an export writes, from files and from memory", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  await hc.labelRuns("logs/s1.jsonl", { success: true, taskId: "login" }, options);
  await hc.query("other", "select * from steps, calls, runs, search", options);
  const asSql = (value) =>
    typeof value === "boolean"
      ? Number(value)
      : typeof value === "string"
      ? value.replace("\0", "\ufffd")
      : value;
  for (
    const [table, rowsOf] of Object.entries({
      runs: hc.runRows,
      steps: hc.stepRows,
      calls: hc.callRows,
      hits: hc.hitRows,
    })
  ) {
    const exported = await rowsOf("logs", options);
    const expected = exported.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name, asSql(value)]))
    );
    assert.ok(expected.length > 0);
    for (const source of ["logs", "logs", await hc.loadTrajectories("logs", options)]) {
      const { columns, rows } = await hc.query(source, `select * from ${table}`, options);
      assert.deepEqual(columns.toSorted(), Object.keys(expected[0]).sort());
      assert.deepEqual(new Set(rows), new Set(expected));
    }
  }
});

Deno.test("threads, labels, metadata and full-text search are tables too", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  await hc.labelRuns("logs/s1.jsonl", { success: false }, options);
  const ask = async (sql, more = {}) =>
    (await hc.query("logs", sql, { ...options, ...more })).rows.map(Object.values);
  assert.deepEqual(await ask("select trajectory, success from labels"), [["s1", 0]]);
  assert.deepEqual(await ask("select steps, output_tokens from threads where trajectory = 's1'"), [[6, 15]]);
  assert.deepEqual(await ask("select trajectory from metadata where name = 'size' and value > 9"), [[
    "fine",
  ]]);
  assert.deepEqual(await ask("select reason from runs where metadata ->> 'agent' = 'old'"), [["No refund."]]);
  assert.deepEqual(await ask("select step from search where text match 'refund' order by rank, step"), [
    [1],
    [3],
    [5],
    [7],
  ]);
  const joined =
    "select success, count(*) from search join runs using (trajectory) where text match '\"index missing\"'";
  assert.deepEqual(await ask(joined), [[0, 4]]);
  assert.deepEqual(
    await ask("select count(*), sqrt(count(*)) from calls where tool regexp '^s' -- four\n;"),
    [[4, 2]],
  );
  assert.deepEqual(await ask("select pow(2, 3), pow(2, null), sqrt(null)"), [[8, null, null]]);
  assert.deepEqual(await ask("select trajectory from runs", { where: "agent=new" }), [["fine"]]);
  assert.deepEqual((await hc.query("logs", "select 1 as a, 2 as a", options)).rows, [{ a: 1, "a:2": 2 }]);
});

Deno.test("a query can only read, and only the runs that it was given", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const file = folder.at("made.db");
  const refused = [
    "delete from runs",
    "with x as (select 1) insert into hits (step) select * from x",
    "create table t (a)",
    "pragma writable_schema = on",
    `attach '${file}' as other`,
    `vacuum into '${file}'`,
    "select 1; drop table entries",
    "select * from entries",
    "select * from main.steps_text",
    "select load_extension('x')",
    "select json(column1) from (values (1), ('{'))",
    "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n",
    "",
  ];
  for (const sql of refused) await assert.rejects(hc.query("logs", sql, options), hc.HindcastError, sql);
  assert.ok(!existsSync(file));
});

Deno.test("a wrong column or table lists the right ones, and an endless query is stopped", async () => {
  using folder = project();
  const cwd = folder.path;
  const wrong = await hindcast(["sql", "select tol from calls", "logs"], { cwd });
  assert.equal(wrong.code, 2);
  assert.match(
    wrong.stderr,
    /^error: no such column: tol\. calls has trajectory, step, thread, call_id, tool,.*\n$/,
  );
  await assert.rejects(hc.query("logs", "select 1 from run", { cwd }), /The tables are runs, steps/);
  const endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n";
  await assert.rejects(hc.query("logs", endless, { cwd, timeout: 0.3 }), /time limit of 0.3 s/);
});

Deno.test("a query's result shows itself, and is a chart's data", async () => {
  using folder = project();
  const result = await hc.query("logs", "select tool, count(*) as calls from calls group by 1", {
    cwd: folder.path,
  });
  const html = async (value) => (await value[Symbol.for("Jupyter.display")]())["text/html"];
  assert.match(await html(result), /search.*4/s);
  for (
    const chart of [
      hc.chart(result),
      hc.chart((Plot) => ({ marks: [Plot.barX(result, { y: "tool", x: "calls" })] })),
    ]
  ) {
    assert.equal((await html(chart)).split('class="hc-narrow"')[0].match(/<rect/g).length, 3);
  }
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
});

Deno.test("any command filters by metadata and by motif, and ls groups", async () => {
  using folder = project();
  const cwd = folder.path;
  const ids = async (where) => (await hc.loadTrajectories("logs", { cwd, where })).map(({ id }) => id);
  assert.deepEqual(await ids("agent=OLD"), ["stuck"]);
  assert.deepEqual(await ids(["size>9", "metadata.agent~n"]), ["fine"]);
  assert.deepEqual(await ids("tags=y"), ["stuck"]);
  assert.deepEqual(await ids("motif=unchanged-retry"), ["stuck"]);
  assert.deepEqual(await ids("motif!=unchanged-retry"), ["fine", "s1"]);
  await assert.rejects(ids("agnet=old"), /no field "agnet".* agent/);
  await assert.rejects(ids("motif=nothing"), /no motif "nothing"/);
  const scan = JSON.parse(
    (await hindcast(["scan", "logs", "--where", "agent=new", "--json"], { cwd })).stdout,
  );
  assert.deepEqual(scan.runs.map(({ id }) => id), ["fine"]);

  const paid = (agent, success, cost) => {
    const steps = [{
      index: 0,
      thread: 0,
      role: "assistant",
      text: "",
      toolCalls: [],
      usage: { input: 1, output: 1 },
      cost,
    }];
    return {
      id: "r",
      format: "test",
      steps,
      threads: [{}],
      tools: [],
      warnings: [],
      metadata: { agent },
      outcome: { success },
    };
  };
  const { groups: [a, b] } = await hc.listRuns(
    [paid("a", true, 1), paid("a", false, 3), paid("b", true, 2)],
    { by: "agent" },
  );
  assert.deepEqual([a.value, a.runs, a.passRate.value, a.cost, a.failedCostShare], ["a", 2, 0.5, 4, 0.75]);
  assert.deepEqual([a.passRate.low.toFixed(3), b.failedCostShare], ["0.095", 0]);
  assert.match(
    (await hindcast(["ls", "logs", "--by", "agent"], { cwd })).stdout,
    /new +1 +100%.*\n.*old +1 +0%/,
  );
});

Deno.test("the catalog holds no secret, also once a pattern for it is added", async () => {
  const [key, value, own] = [
    `sk-ant-api03-${"aB3x".repeat(20)}`,
    "plain-value-of-a-variable",
    "acme_0f0f0f0f0f0f",
  ];
  const text = `Use ${key}, ${value} and ${own}.`;
  const messages = [
    { role: "user", content: text },
    ...conversation(...Array(4).fill(["run", { text }, `Error: ${text}`])).slice(1),
  ];
  using folder = tempFolder({
    ".hindcast/config.yaml": "",
    ".env": `MY_TOKEN=${value}`,
    "logs/a.json": { messages, metadata: { note: text }, outcome: { success: false, reason: text } },
    "logs/b.json": { id: key, messages },
    "logs/broken.json": `{"${key}": 1}`,
    "more/c.json": messages,
  });
  const options = { cwd: folder.path };
  const fill = async (source) => {
    await hc.query(source, "select * from runs, steps, calls, hits, metadata, search limit 1", options);
    for (const ask of [hc.listRuns, hc.runStats, hc.stepRows]) await ask(source, options);
    await hc.searchRuns(source, "use", options);
    await hc.diffDecisions(source, source, options);
    const cache = folder.at(".hindcast/cache");
    return readdirSync(cache).map((name) => Deno.readTextFileSync(`${cache}/${name}`).toLowerCase()).join();
  };
  await fill("more");
  const held = await fill("logs");
  assert.deepEqual([key.slice(-30), value, own].map((secret) => held.includes(secret.toLowerCase())), [
    false,
    false,
    true,
  ]);
  folder.write(".hindcast/config.yaml", "secretPatterns: ['acme_[0-9a-f]+']");
  assert.ok(!(await fill("logs")).includes("0f0f0f0f0f0f"));
});

Deno.test("the catalog is safe to delete, to damage, and to share", async () => {
  using folder = project();
  const cwd = folder.path;
  const path = folder.at(".hindcast/cache/catalog.sqlite");
  const args = ["sql", "select count(*) as n, sum(length(text)) as size from steps", "logs", "--json"];
  const answers = await Promise.all(Array.from({ length: 4 }, () => hindcast(args, { cwd })));
  assert.equal(JSON.parse(answers[0].stdout).rows[0].n, 20);
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  const whole = Deno.readFileSync(path);
  const harms = [
    () => Deno.removeSync(path),
    () => Deno.writeTextFileSync(path, "not a database"),
    () => Deno.writeFileSync(path, whole.slice(0, whole.length / 2)),
    () => Deno.writeFileSync(path, whole.slice().fill(0xff, 4096 * 12)),
    () => (Deno.removeSync(path), Deno.symlinkSync(folder.at("logs/fine.json"), path)),
    () => (Deno.removeSync(folder.at(".hindcast/cache"), { recursive: true }),
      folder.write(".hindcast/cache", "a file")),
  ];
  for (const harm of harms) {
    harm();
    answers.push(await hindcast(args, { cwd }));
  }
  for (const answer of answers) assert.deepEqual(answer, answers[0]);
});

Deno.test("a bad pattern or search term gets a message at once, and an empty result a chart", async () => {
  using folder = project();
  const ask = (sql) => hc.query("logs", sql, { cwd: folder.path });
  assert.equal((await ask("select 1 from steps where text regexp '(?i)BOOKED'")).rows.length, 1);
  await assert.rejects(ask("select 1 from steps where text regexp '('"), /Invalid regular expression/);
  await assert.rejects(ask("select 1 from search where text match 'gpt-4o'"), /in double quotes/);
  const chart = hc.chart(await ask("select tool, 1 from calls where 0"));
  assert.match((await chart[Symbol.for("Jupyter.display")]())["text/html"], /No rows/);
  await assert.rejects(
    hc.listRuns("logs", { cwd: folder.path, where: "agent=old and size>1" }),
    /each condition its own --where/,
  );
});

Deno.test("groups follow a sort by a total, a cost says what it leaves out, and a search names its runs", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const agents = async (sort) =>
    (await hc.listRuns("logs/*.json", { ...options, by: "agent", sort })).groups.map(({ value }) => value);
  assert.deepEqual([await agents(), await agents("steps")], [["new", "old"], ["old", "new"]]);
  assert.equal((await hc.listRuns("logs", options)).totals.unpriced, 2);
  const found = await hc.loadTrajectories(await hc.searchRuns("logs", "index missing", options), options);
  assert.deepEqual(found.map(({ id }) => id), ["stuck"]);
});

Deno.test("a credential in a log's metadata or in a file's name is in no answer", async () => {
  const key = `sk-ant-api03-${"aB3x".repeat(20)}`;
  using folder = tempFolder({
    "logs/a.json": { messages: stuck, metadata: { api_key: "plain-word", password: "hunter2", team: "x" } },
    [`logs/run-${key}.json`]: conversation("Hello."),
  });
  const options = { cwd: folder.path };
  const answer = JSON.stringify(
    await hc.query("logs", "select source, metadata, m.* from runs, metadata m", options),
  );
  assert.match(answer, /"name":"team","value":"x"/);
  assert.doesNotMatch(answer, /plain-word|hunter2|aB3xaB3x/);
});

Deno.test("a secret in a label's task id is in no table", async () => {
  const secret = `sk-ant-api03-${"aB3x".repeat(20)}`;
  using folder = tempFolder({ ".hindcast/config.yaml": "", "a.json": stuck });
  await hindcast(["label", "a.json", "--task", `ticket ${secret}`], { cwd: folder.path });
  const { rows } = await hc.query("a.json", "select task_id from labels", { cwd: folder.path });
  assert.match(rows[0].task_id, /^ticket /);
  assert.ok(!rows[0].task_id.includes(secret.slice(-30)));
});
