import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { loadTrajectories, loadTrajectory } from "../../mod.ts";
import { ClaudeLog, smallSession } from "../catalog/claude_log.ts";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { partialSamples, samples, task, uuid } from "./samples.ts";
import { jsonl, loadFiles, loadLines } from "./support.ts";

/** Each call writes to another folder. */
const keyOf = async (text, beside = {}) =>
  (await loadFiles({ "log.jsonl": String(text), ...beside }, { path: "log.jsonl" }))[0].key;

const sample = (format, turns = 2) => jsonl({ ...samples, ...partialSamples }[format](turns));
const randomHex = () => crypto.randomUUID().replaceAll("-", "");

/** Writes a format's sample under an id. */
const withId = {
  "otel-genai": (text, id) => text.replaceAll('"traceId":"ab"', `"traceId":"${id}"`),
  "openinference": (text, id) => text.replaceAll('"traceId":"ab"', `"traceId":"${id}"`),
  "langsmith": (text, id) => text.replaceAll(uuid(0), id),
  "langfuse": (text, id) => text.replaceAll('"trace"', `"${id}"`),
  "agentzen": (text, id) => text.replaceAll('"trace"', `"${id}"`),
  "atif": (text, id) => text.replace("{", `{"session_id":"${id}",`),
  "inspect": (text, id) => text.replace('"task":', `"eval_id":"${id}","task":`),
  "openhands": (text, id) => jsonl([{ id, agent: { llm: {} }, stats: {} }]) + text,
  "tau-bench": (text, id) =>
    text.replace('"traj"', `"id":"${id}","termination_reason":"user_stop","messages"`),
};

for (const [format, write] of Object.entries(withId)) {
  Deno.test(`a random ${format} id gives one key in any place and at any length, and no other id does`, async () => {
    const keyWith = (id, turns = 2) => keyOf(write(sample(format, turns), id));
    const id = randomHex();
    assert.equal(await keyWith(id, 5), await keyWith(id));
    assert.notEqual(await keyWith(randomHex()), await keyWith(id));
    for (
      const plain of ["1", "test", "NORMALIZED_SESSION_ID", "1767225600000000", `${uuid(1).slice(0, -1)}a`]
    ) {
      assert.notEqual(await keyWith(plain), await keyWith(plain), plain);
    }
  });
}

Deno.test("traces from a seeded generator, which share their ids, keep apart", async () => {
  const trace = withId["otel-genai"](sample("otel-genai"), randomHex());
  assert.notEqual(await keyOf(trace.replaceAll('Nano":"17', 'Nano":"18')), await keyOf(trace));
});

Deno.test("an ATIF sub-agent with its parent's session id is another run", async () => {
  const parent = withId.atif(sample("atif"), randomHex());
  assert.notEqual(await keyOf(parent.replace(task, "Count them.")), await keyOf(parent));
});

for (const format of ["codex", "gemini-cli"]) {
  Deno.test(`a ${format} session is known by its id and its first message`, async () => {
    const key = await keyOf(sample(format));
    assert.equal(await keyOf(jsonl(samples[format](2).slice(0, 2))), key);
    assert.notEqual(await keyOf(sample(format).replace(task, "Count them.")), key);
    assert.notEqual(await keyOf(sample(format).replace('"session"', '"other"')), key);
  });
}

Deno.test("a Gemini session keeps its key when its first message is rewound or compacted away", async () => {
  const summary = { id: "s", type: "user", content: "<state_snapshot>" };
  for (const edit of [{ $rewindTo: "u" }, { $set: { messages: [] } }]) {
    assert.equal(
      await keyOf(sample("gemini-cli") + jsonl([edit, summary])),
      await keyOf(sample("gemini-cli")),
    );
  }
});

Deno.test("a Claude Code session keeps its key as it grows, gains sub-agents and is compacted", async () => {
  const log = smallSession("s1");
  const key = await keyOf(log.lines[0]);
  assert.equal(await keyOf(log), key);
  const agent = new ClaudeLog("s1", { agentId: "a", at: "2025-01-01T00:00:00Z" }).user("Look");
  assert.equal(await keyOf(log, { "log/subagents/agent-a.jsonl": String(agent) }), key);
  log.other({ type: "system", subtype: "compact_boundary" }).user("Summary", { isCompactSummary: true });
  assert.equal(await keyOf(log), key);
});

Deno.test("Claude Code logs that share a session id or a first message keep apart", async () => {
  const log = smallSession("s1");
  const resumed = `${log}${new ClaudeLog("s2").user("Go on")}`;
  const forkedAgent = log.lines[0].replace('"isSidechain":false', '"isSidechain":true,"agentId":"a"');
  const keys = await Promise.all([log, smallSession("s1"), resumed, forkedAgent].map((text) => keyOf(text)));
  assert.equal(new Set(keys).size, 4);
});

Deno.test("a recording has one key wherever it lies, and a message list's id gives none", async () => {
  const recorded = join(root, "tests/fixtures/v1/runs/e75ceff28394.jsonl.gz");
  assert.equal((await loadTrajectory(Deno.readFileSync(recorded))).key, (await loadTrajectory(recorded)).key);
  const list = [{ id: crypto.randomUUID(), messages: samples["openai-messages"](1) }];
  assert.notEqual((await loadLines(list))[0].key, (await loadLines(list))[0].key);
});

testNeeding(
  "shared",
  "no two real runs share a key, and those with an id of their own take it along",
  async () => {
    const folders = [join(shared, "corpus", "traces"), join(shared, "outcomes")];
    // One log at a time, since runs that share a key count as one.
    const runs = [];
    for (const folder of folders) {
      for (const { name, parentPath } of readdirSync(folder, { recursive: true, withFileTypes: true })) {
        const isLog = /\.(jsonl?|gz|traj|eval)$/.test(name) && !/^(expected|event-)/.test(name);
        if (isLog) runs.push(...await loadTrajectories(join(parentPath, name)));
      }
    }
    assert.ok(runs.length > 2000);
    assert.equal(new Set(runs.map(({ key }) => key)).size, runs.length);

    using copy = tempFolder();
    cpSync(folders[0], copy.at("traces"), { recursive: true });
    const keys = new Set(runs.map(({ key }) => key));
    const followed = (await loadTrajectories(copy.at("traces"))).filter(({ key }) => keys.has(key));
    assert.deepEqual([...new Set(followed.map(({ format }) => format))], [
      "agentzen",
      "atif",
      "claude-code",
      "codex",
      "gemini-cli",
      "inspect",
      "langfuse",
      "langsmith",
      "openhands",
      "openinference",
      "otel-genai",
      "tau-bench",
    ]);
  },
);
