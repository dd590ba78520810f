import assert from "node:assert/strict";
import * as fc from "fast-check";
import { listRuns, loadTrajectory } from "../../mod.ts";
import { ClaudeLog, inNewLayout } from "../catalog/claude_log.ts";

const bytesOf = (lines) => new TextEncoder().encode(lines.join("\n"));

// Text and arguments that look like the log's own structure.
const tricky = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom(
    "},{",
    '],"stop_reason":',
    ']},"uuid":"x"',
    '"is_error":true',
    "\\",
    '{"parentUuid":',
    "\r\n",
  ),
);
const input = fc.oneof(
  fc.dictionary(fc.string(), tricky),
  fc.constantFrom({ a: [], stop_reason: "x" }, { list: [{ type: "tool_use" }, {}] }, {
    a: { b: [] },
    uuid: "u",
  }, { parentUuid: 1 }),
  fc.constantFrom(
    { a: [], stop_reason: "x", usage: { input_tokens: 9 } },
    { a: { b: 1 }, requestId: "r", type: "assistant", uuid: "u", timestamp: "t" },
    { cwd: "/app", sessionId: "s" },
  ),
);
const event = fc.oneof(
  tricky.map((text) => (log) => log.user(text)),
  fc.tuple(fc.nat(3), tricky, fc.nat(999)).map(([id, text, tokens]) => (log) =>
    log.reply(`m${id}`, text, { output_tokens: tokens })
  ),
  fc.tuple(fc.nat(3), fc.nat(5), input).map(([id, call, value]) => (log) =>
    log.call(`m${id}`, `t${call}`, "Bash", value)
  ),
  fc.tuple(fc.nat(5), tricky, fc.constantFrom(undefined, true, false), input)
    .map(([call, text, failed, copy]) => (log) => log.result(`t${call}`, text, { failed, copy })),
  input.map((data) => (log) => log.other({ type: "progress", data })),
  tricky.map((content) => (log) => log.other({ type: "system", subtype: "informational", content })),
  fc.tuple(fc.constantFrom("queued_command", "todo_reminder"), tricky)
    .map(([type, prompt]) => (log) => log.other({ attachment: { type, prompt }, type: "attachment" })),
  fc.tuple(fc.nat(3), fc.array(fc.constantFrom("message", "advisor_message"), { maxLength: 3 }))
    .map(([id, types]) => (log) =>
      log.reply(`m${id}`, "Advised", {
        iterations: types.map((type) => ({
          type,
          model: "claude-opus-4-5",
          input_tokens: 70,
          output_tokens: 2,
        })),
      })
    ),
  fc.tuple(tricky, input).chain(([content, input]) =>
    fc.constantFrom(
      { type: "api-request-blob", sessionId: "s", hash: "h", message: { role: "user", content } },
      { type: "call-started", sessionId: "s", toolUseId: "t1", input, promptUuid: "u" },
      { type: "last-prompt", lastPrompt: content, leafUuid: "u", sessionId: "s" },
      { type: "tools-used", tools: ["Bash", content], sessionId: "s" },
      { type: "mode", mode: "normal", sessionId: "s" },
    )
  ).map((record) => (log) => log.note(record)),
  fc.nat(9_000_000).map((wait) => (log) => log.time += wait),
);
// What later versions of Claude Code add to the lines of a reply.
const laterLayouts = fc.subarray([
  ['],"stop_reason":', '],"container":null,"stop_reason":'],
  ['null,"usage":{', 'null,"stop_details":null,"usage":{'],
  [',"output_tokens":', ',"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":2}$&'],
  ['"cache_creation_input_tokens":0', '"cache_creation_input_tokens":7'],
  ['}},"requestId"', ',"output_tokens_details":{"thinking_tokens":3}$&'],
  ['}},"requestId"', ',"service_tier":"standard","inference_geo":"not_available"$&'],
  ['},"requestId"', ',"diagnostics":null$&'],
  [',"requestId"', ',"apiBlockIndex":0$&'],
  [/Z"\}$/, 'Z","effort":"high","thinkingDurationMs":590}'],
]);
// How lines end in the newest layout: in a session, a sub-agent and a branch.
const newEnding = fc.constantFrom(undefined, undefined, {}, { toolLimits: { tools: ["*"] } }, {
  forkedFrom: { sessionId: "r", messageUuid: "u" },
});
/** The lines of a log, and the same as the newest version lays them out. */
const logs = fc.tuple(fc.array(event, { minLength: 2, maxLength: 25 }), laterLayouts, newEnding).map(
  ([events, edits, ending]) => {
    const log = new ClaudeLog("s").user("Start").user("Now");
    for (const add of events) add(log);
    const edited = (line) => edits.reduce((text, [from, to]) => text.replace(from, to), line);
    const lines = log.lines.map((line) => line.includes('"role":"assistant"') ? edited(line) : line);
    return { lines, laidOut: lines.map((line) => ending ? inNewLayout(line, ending) : line) };
  },
);

/** What does not depend on the version that wrote the log. */
async function stepsOf(lines) {
  const { id, key, steps, threads, warnings } = await loadTrajectory(bytesOf(lines));
  return { id, key, steps, threads, warnings };
}

Deno.test("a log gives the same steps in any layout, whatever its texts look like", async () => {
  await fc.assert(
    fc.asyncProperty(logs, async ({ lines, laidOut }) => {
      const chained = await stepsOf(lines.filter((line) => line.startsWith('{"parentUuid"')));
      assert.deepEqual(chained.warnings, []);
      assert.deepEqual(await stepsOf(laidOut), chained);
      assert.deepEqual(await stepsOf(laidOut.map((line) => line.replace("{", "{ "))), chained);
      const bytes = bytesOf(laidOut);
      assert.deepEqual((await listRuns(bytes)).runs, (await listRuns(await loadTrajectory(bytes))).runs);
    }),
    { seed: 12, numRuns: 300 },
  );
});

Deno.test("in a cut or shuffled log, a torn line costs only itself and a line written onto its end", async () => {
  const shuffled = logs.chain(({ laidOut }) => fc.shuffledSubarray(laidOut, { minLength: 2 }));
  const opening = new ClaudeLog("s").user("One").user("Two").lines;
  await fc.assert(
    fc.asyncProperty(shuffled, fc.nat(), fc.nat(), fc.boolean(), async (lines, which, at, isJoined) => {
      const place = which % lines.length;
      const torn = lines[place].slice(0, 30 + at % (lines[place].length - 31)).replace(/\}+$/, "");
      const lost = isJoined ? 2 : 1;
      const broken = torn + (isJoined ? lines[place + 1] ?? "" : "");
      const damaged = [...opening, ...lines.toSpliced(place, lost, broken)];
      assert.deepEqual(await stepsOf(damaged), {
        ...await stepsOf([...opening, ...lines.toSpliced(place, lost)]),
        warnings: [`line ${place + 3}: not valid JSON; skipped`],
      });
      const bytes = bytesOf(damaged);
      assert.deepEqual((await listRuns(bytes)).runs, (await listRuns(await loadTrajectory(bytes))).runs);
    }),
    { seed: 4, numRuns: 300 },
  );
});
