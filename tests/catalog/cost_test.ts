import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { calcPrice } from "@pydantic/genai-prices";
import * as fc from "fast-check";
import { diagnose, extractRun, listRuns, loadTrajectory, replay, runStats } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { chat, ClaudeLog, smallSession } from "./claude_log.ts";

const bytesOf = (log) => new TextEncoder().encode(String(log));

async function costOf(model, usage = {}, at = undefined) {
  const run = await loadTrajectory(
    bytesOf(new ClaudeLog("s", { at }).user("Hi").reply("m", "Hello", usage, model)),
  );
  return run.steps[1].cost;
}

Deno.test("a reply costs what the price package says, with its tiers and dates", async () => {
  const tokens = fc.nat(150_000);
  const models = fc.constantFrom(
    "claude-sonnet-4-5-20250929",
    "claude-opus-4-6",
    "o3",
    "deepseek-chat",
    "gemini-2.5-pro",
    "gpt-4o",
  );
  const time = fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2026, 11) });
  await fc.assert(
    fc.asyncProperty(
      models,
      time,
      tokens,
      tokens,
      tokens,
      tokens,
      tokens,
      async (model, time, fresh, read, brief, hour, output) => {
        const written = {
          cache_creation_input_tokens: brief + hour,
          cache_creation: { ephemeral_1h_input_tokens: hour },
        };
        const usage = {
          input_tokens: fresh,
          cache_read_input_tokens: read,
          output_tokens: output,
          ...written,
        };
        const { total_price } = calcPrice(
          {
            input_tokens: fresh + read + brief + hour,
            cache_read_tokens: read,
            cache_write_tokens: brief + hour,
            cache_write_1h_tokens: hour,
            output_tokens: output,
          },
          model,
          { timestamp: new Date(time + 1000) },
        );
        assert.ok(Math.abs(await costOf(model, usage, new Date(time).toISOString()) - total_price) < 1e-9);
      },
    ),
    { seed: 3, numRuns: 150 },
  );
});

Deno.test("a model is priced under a provider's prefix, and an unknown or local one is not", async () => {
  const plain = await costOf("gpt-4o");
  assert.ok(plain > 0);
  assert.deepEqual([await costOf("openai/gpt-4o"), await costOf("openai:gpt-4o")], [plain, plain]);
  assert.ok(await costOf("us.anthropic.claude-sonnet-4-20250514-v1:0") > 0);
  assert.ok(await costOf("models/gemini-2.5-pro") > 0);
  assert.deepEqual([await costOf("my-own-model"), await costOf("ollama/deepseek-chat")], [
    undefined,
    undefined,
  ]);
});

Deno.test("a run with a model of unknown price has an unknown cost, and a list says so", async () => {
  using folder = tempFolder({
    "a.jsonl": String(smallSession("a")),
    "b.jsonl": String(smallSession("b").reply("m9", "Hm", {}, "my-own-model")),
  });
  const { runs, totals } = await listRuns(folder.path, { sort: "cost" });
  assert.deepEqual([runs[1].cost, totals.cost, totals.unpriced], [undefined, runs[0].cost, 1]);
  assert.match((await hindcast(["ls", folder.path])).stdout, /leaves out 1 run of unknown price/);
});

Deno.test("a price in the config covers the user's own model", async () => {
  using folder = tempFolder({
    "a.jsonl": String(
      new ClaudeLog("a").user("Hi").reply("m", "Hm", { cache_read_input_tokens: 90 }, "my-own-model"),
    ),
    ".hindcast/config.yaml": "prices: { my-own-model: { input: 1, output: 4 } }",
  });
  assert.equal((await listRuns("a.jsonl", { cwd: folder.path })).totals.cost, 120 / 1e6);
});

Deno.test("ls sorts and filters by its columns", async () => {
  using folder = tempFolder({
    "a.jsonl": String(smallSession("a", { at: "2025-01-01T00:00:00Z" })),
    "b.jsonl": String(new ClaudeLog("b").user("Write a poem").reply("m", "Roses", { output_tokens: 9000 })),
    "c.json": chat("No times"),
  });
  const ids = async (options) => (await listRuns(folder.path, options)).runs.map(({ id }) => id).join("");
  assert.equal(await ids({}), "bac");
  assert.equal(await ids({ sort: "steps", limit: 1 }), "a");
  assert.equal(await ids({ sort: "tokens", reverse: true }), "abc");
  assert.equal(await ids({ where: "tokens > 5k" }), "b");
  assert.equal(await ids({ where: ["duration>=5s", "errors=1", "task~LOGIN", "outcome=unknown"] }), "a");
  await assert.rejects(ids({ where: "price>1" }), /no field "price"/);
  await assert.rejects(ids({ where: "cost>lots" }), /is a number/);
  const { stdout } = await hindcast(["ls", folder.path, "--where", "errors>0"]);
  assert.match(
    stdout,
    /run +task +steps +tokens +cost +duration +errors +outcome +started\na .*Fix the login of a +6 +45 /,
  );
});

Deno.test("stats break a run down by tool, thread and model, and each adds up", async () => {
  const log = new ClaudeLog("s").user("Go")
    .call("m1", "t1", "Read").call("m1", "t2", "Task", { prompt: "Look", subagent_type: "Explore" }, {
      cache_read_input_tokens: 90,
      output_tokens: 20,
    })
    .result("t1", "x".repeat(400), { failed: true });
  const helper = new ClaudeLog("s", { sidechain: true }).user("Look").reply(
    "m2",
    "Seen",
    {},
    "claude-haiku-4-5",
  );
  const { total, byTool, byThread, byModel } = await runStats(bytesOf(`${log}${helper}`));
  const { cost: _cost, ...read } = byTool.find(({ name }) => name === "Read");
  const usage = { input: 50, output: 10, cacheRead: 45, cacheWrite: 0 };
  assert.deepEqual(read, {
    name: "Read",
    calls: 1,
    errors: 1,
    time: 2000,
    resultTokens: 100,
    usage,
    cacheHitRate: 0.9,
  });
  assert.deepEqual(byThread.map(({ name }) => name), ["main", "Explore"]);
  assert.deepEqual(byModel.map(({ usage }) => usage.output), [20, 5]);
  for (const rows of [byTool, byThread, byModel]) {
    assert.ok(Math.abs(rows.reduce((sum, { cost }) => sum + cost, 0) - total.cost) < 1e-12);
  }
});

Deno.test("extract gives the prompts, the tools and a summary", async () => {
  const tools = [{
    type: "function",
    function: { name: "search", description: "Finds", parameters: { type: "object" } },
  }];
  const secret = `sk-ant-api03-${"a1B2".repeat(20)}`;
  const request = { tools, messages: [{ role: "system", content: "Be brief." }, ...chat(`Use ${secret}`)] };
  using folder = tempFolder({ "run.json": request });
  const extract = await extractRun(request);
  assert.deepEqual([extract.systemPrompt, extract.tools[0].name], ["Be brief.", "search"]);
  assert.equal(
    (await hindcast(["extract", "run.json", "--only", "system"], { cwd: folder.path })).stdout,
    "Be brief.\n",
  );
  await hindcast(["extract", "run.json", "--out", "parts"], { cwd: folder.path });
  assert.match(Deno.readTextFileSync(folder.at("parts/user_prompt.md")), /^Use \[REDACTED/);
  const { summary } = await extractRun(bytesOf(smallSession("s")));
  assert.match(
    summary,
    /Turn 1, steps 0 to 3\n- Asked: Fix the login of s\n- Called: Bash\n- Errors: 1, the first at step 2/,
  );
});

testNeeding(
  ["shared", "packages", "npx"],
  "token totals for Claude Code equal those of ccusage",
  async () => {
    using config = tempFolder();
    // It is given plain files only, and it drops the lines of the 1.0 log, whose times have microseconds.
    const filter = (path) => !/sibling-agent-file|v1\.0\.35|expected/.test(path);
    cpSync(join(shared, "corpus", "traces", "claude-code"), config.at("projects", "app"), {
      recursive: true,
      filter,
    });
    const args = ["-y", "ccusage@20.0.24", "claude", "session", "--offline", "--json"];
    const { stdout } = await new Deno.Command("npx", { args, env: { CLAUDE_CONFIG_DIR: config.path } })
      .output();
    const theirs = JSON.parse(new TextDecoder().decode(stdout)).totals;
    const { usage } = (await listRuns(config.at("projects"), { cwd: config.path })).totals;
    assert.deepEqual(usage, {
      input: theirs.inputTokens + theirs.cacheCreationTokens + theirs.cacheReadTokens,
      output: theirs.outputTokens,
      cacheRead: theirs.cacheReadTokens,
      cacheWrite: theirs.cacheCreationTokens,
    });
  },
);

Deno.test("a reply whose time is zero has today's price, not the oldest", async () => {
  const costAt = (time) => costOf("o3", {}, new Date(time - 2000).toISOString());
  assert.notEqual(await costAt(Date.UTC(2025, 4)), await costAt(Date.now()));
  const { steps } = await loadTrajectory(
    bytesOf(
      String(new ClaudeLog("s").user("Hi").reply("m", "Hello", {}, "o3")).replace(
        /2025-.{14}/g,
        "1970-01-01T00:00:00",
      ),
    ),
  );
  assert.deepEqual([steps[1].start ?? steps[1].end, steps[1].cost], [0, await costAt(Date.now())]);
});

Deno.test("a price in the config covers a replay and a judge too", async () => {
  using folder = tempFolder({
    "a.json": chat("Hi"),
    ".hindcast/config.yaml": "prices: { scripted: { input: 1, output: 4 } }",
  });
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const fetch = () => Response.json({ choices: [{ message: { content: "{}" } }], usage });
  const options = { cwd: folder.path, fetch };
  assert.equal((await replay("a.json", 1, { ...options, model: "openai:scripted" })).cost, 140 / 1e6);
  const judge = await diagnose("a.json", { ...options, judge: "openai:scripted" });
  assert.ok(judge.calls > 0);
  assert.equal(Math.round(judge.cost * 1e6), 140 * judge.calls);
});
