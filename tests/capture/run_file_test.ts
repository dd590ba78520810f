import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { packBody, unpackBody } from "../../lib/store/run_file/packing.ts";
import { Patcher } from "../../lib/store/run_file/patcher.ts";
import { readRunFile } from "../../lib/store/run_file/reader.ts";
import { restoreText } from "../../lib/store/run_file/restore.ts";
import { RunWriter } from "../../lib/store/run_file/writer.ts";
import { tempFolder } from "../support/folder.ts";
import { withRestore } from "./support.ts";

const call = { start: 1, method: "POST", url: "http://127.0.0.1/v1/messages", headers: {} };
const header = { format: "hindcast", version: 1, id: "a", start: 0 };

function read(values) {
  const warnings = [];
  const run = readRunFile(
    values.map((value, index) => ({ value, line: index + 1 })),
    (w) => warnings.push(w),
  );
  return { run: withRestore(run), warnings };
}

/** Tells the patcher of the start that each text shares with the one before, less `slack` characters. */
function patchAll(texts, slack) {
  const patcher = new Patcher();
  return texts.map((text, id) => {
    let shared = 0;
    while (shared < text.length && text[shared] === texts[id - 1]?.[shared]) shared++;
    const kept = Math.max(shared - slack, 0);
    return patcher.patch(id, text.slice(kept), kept);
  });
}

/** Patches each text, checks that it comes back, and gives the size of all patches. */
function storedSize(texts) {
  const patches = patchAll(texts, 100);
  for (const [id, text] of texts.entries()) {
    assert.ok(restoreText(patches[id], (base) => patches[base]) === text);
  }
  return JSON.stringify(patches).length;
}

const prose = (seed, lines = 10) =>
  Array.from({ length: lines }, (_, line) => `Line ${line} of ${seed}: ${"lorem ipsum é ".repeat(6)}`).join(
    "\n",
  );
const history = (agent, turns) =>
  Array.from({ length: turns }, (_, turn) => ({ role: "user", content: prose(`${agent}/${turn}`) }));
const body = (messages, system = prose("system", 200)) => JSON.stringify({ system, messages, stream: true });
const turns = (make, count = 60) => Array.from({ length: count }, (_, turn) => make(turn + 1));

const growth = {
  "plain growth": turns((turn) => body(history("a", turn))),
  "a moving cache marker": turns((turn) =>
    body(
      history("a", turn).map((m, i) => i === turn - 1 ? { ...m, cache_control: { type: "ephemeral" } } : m),
    )
  ),
  "a clock in the prompt": turns((turn) =>
    body(history("a", turn), `At ${turn ** 3}.\n${prose("system", 200)}`)
  ),
  "a sliding window": turns((turn) => body(history("a", turn).slice(-20))),
  "cleared results": turns((turn) =>
    body(history("a", turn).map((m, i) => i % 2 && i < turn - 5 ? { ...m, content: "[cleared]" } : m))
  ),
  "one growing string": turns((turn) =>
    body([{ content: history("a", turn).map((m) => m.content).join("\n") }])
  ),
  "forty interleaved agents": turns((n) => body(history(n % 40, Math.ceil(n / 40))), 400),
};

for (const [name, texts] of Object.entries(growth)) {
  Deno.test(`requests are stored exactly and in linear space under ${name}`, () => {
    const unique = prose("system", 200).length + texts.length * prose("a/10").length;
    assert.ok(storedSize(texts) < unique * 1.6);
  });
}

Deno.test("any texts, and any range of them, come back from their patches", async () => {
  const piece = fc.constantFrom(
    "}",
    "\\n",
    "😀",
    "a".repeat(50),
    `${"b".repeat(60)}}`,
    `${"c".repeat(47)}\n`,
  );
  const text = fc.array(piece, { maxLength: 20, size: "max" }).map((pieces) => pieces.join(""));
  const edits = fc.array(fc.tuple(fc.nat(2), fc.nat(600), text), { maxLength: 25, size: "max" });
  await fc.assert(
    fc.property(edits, fc.nat(500), fc.nat(500), (edits, start, length) => {
      const texts = edits.reduce((texts, [from, cut, text]) => {
        return [...texts, (texts.at(-1 - from) ?? "").slice(0, -cut || undefined) + text];
      }, []);
      const patches = patchAll(texts, start % 100);
      for (const [id, text] of texts.entries()) {
        assert.equal(restoreText(patches[id], (base) => patches[base]), text);
        const range = restoreText(patches[id], (base) => patches[base], start, start + length);
        assert.equal(range, text.slice(start, start + length));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a closed run is one private gzip file that reads back whole", async () => {
  using folder = tempFolder();
  const writer = new RunWriter(folder.at(".hindcast"), { taskId: "t" });
  const parent = writer.openSpan({ name: "plan", start: 1 });
  const id = writer.openCall({ ...call, parent }, growth["plain growth"][0]);
  const unfinished = writer.openCall(call, growth["plain growth"][1]);
  writer.closeCall(id, { end: 2, status: 200, body: "ok" });
  writer.write({ type: "decision", name: "next", options: ["a"], chosen: "a", time: 2, parent });
  writer.write({ type: "close", id: parent, end: 3 });
  writer.write({ type: "warning", message: "odd" });
  writer.write({ type: "outcome", success: false });
  const { path } = await writer.close();

  assert.deepEqual([...Deno.readDirSync(folder.at(".hindcast/runs"))].map((f) => f.name), [
    `${writer.id}.jsonl.gz`,
  ]);
  if (Deno.build.os !== "windows") assert.equal(statSync(path).mode & 0o777, 0o600);
  const { run, warnings } = read(
    gunzipSync(readFileSync(path)).toString().trim().split("\n").map((l) => JSON.parse(l)),
  );
  assert.deepEqual(run.entries.map(({ kind, close }) => [kind, close?.end]), [
    ["span", 3],
    ["call", 2],
    ["call", undefined],
    ["decision", undefined],
  ]);
  assert.equal(run.restore(unfinished), growth["plain growth"][1]);
  assert.deepEqual([run.header.taskId, run.outcome, warnings], ["t", { success: false }, ["line 8: odd"]]);
});

Deno.test("what the disk refused is written once it has room again", async () => {
  using folder = tempFolder({ ".hindcast": "a file in the folder's place" });
  const failures = [];
  const writer = new RunWriter(folder.at(".hindcast"), { onFailure: (message) => failures.push(message) });
  for (const message of ["first", "second"]) {
    writer.write({ type: "warning", message });
    writer.flush();
  }
  Deno.removeSync(folder.at(".hindcast"));
  const { path } = await writer.close();
  assert.equal(failures.length, 1);
  assert.match(gunzipSync(readFileSync(path)).toString(), /"hindcast".*\n.*first.*\n.*second/);
});

Deno.test("a damaged record is a warning with its line, and a newer file asks for an upgrade", () => {
  const open = (id, request) => ({ type: "open", kind: "call", id, ...call, request });
  const { run, warnings } = read([
    header,
    open(0, { parts: [7] }),
    open(1, { base: 0, parts: [[0, 4]] }),
    open(2, { base: 2, parts: [[0, 0]] }),
    { type: "close", id: 9, end: 1 },
    open(3, { parts: ["whole"] }),
  ]);
  assert.deepEqual(warnings.map((warning) => warning.split(":")[0]), [
    "line 2",
    "line 3",
    "line 4",
    "line 5",
  ]);
  assert.equal(run.restore(1), undefined);
  assert.equal(run.restore(3), "whole");
  assert.throws(() => read([{ ...header, version: 2 }]), /upgrade/);
});

Deno.test("a stream's text is stored in one piece, and any body comes back exactly", async () => {
  const event = (content) => `data: {"choices":[{"delta":{"content":"${content}"}}]}\n\n`;
  const words = ["The ", "tide ", "turns ", "", "at 😀"];
  const packed = packBody(`data: {"role":"assistant"}\n\n${words.map(event).join("")}data: [DONE]\n\n`);
  assert.equal(packed[1].text, words.join(""));

  const piece = fc.oneof(
    fc.constantFrom("", "a", '"', "😀", "\n").map(event),
    fc.constantFrom("\n", "\r\n", '"'),
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      assert.equal(unpackBody(JSON.parse(JSON.stringify(packBody(pieces.join(""))))), pieces.join(""));
    }),
    { seed: 1, numRuns: 500 },
  );
});
