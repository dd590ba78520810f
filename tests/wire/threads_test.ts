import assert from "node:assert/strict";
import * as fc from "fast-check";
import { loadTrajectory, requestAt } from "../../mod.ts";
import { bodyOf, parsePatch } from "../../lib/load/formats/hindcast/parsed_body.ts";
import { RunWriter } from "../../lib/store/run_file/writer.ts";
import { hindcast } from "../support/cli.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { calls, captured, chat, CHAT_URL, result, says, system, tool, user, writeRun } from "./support.ts";

/** Each step as its thread and the first letter of its role. */
const shape = (run) => run.steps.map(({ thread, role }) => thread + role[0]).join(" ");

const [rules, task] = [system("Be brief."), user("List the files.")];
const [ls, listing] = [calls("call_1", "ls"), result("call_1", "a.txt")];
const failure = { status: 500, reply: { error: { message: "Overloaded" } } };

Deno.test("a linear agent is one thread, and each message is one step", async () => {
  const run = await captured(
    chat([rules, task], ls, { tools: [tool("ls")] }),
    chat([rules, task, ls, listing], says("One file."), { tools: [tool("ls")] }),
    chat([rules, task, ls, listing, says("One file."), user("Thanks")], says("Bye"), { tools: [tool("ls")] }),
  );
  assert.equal(shape(run), "0s 0u 0a 0t 0a 0u 0a");
  assert.deepEqual([run.task, run.threads, run.steps[3].name], ["List the files.", [{}], "ls"]);
  assert.ok(run.steps.every((step) => !step.changed));
  assert.deepEqual(JSON.parse(JSON.stringify(run)), run);
});

Deno.test("a clock in the prompt, a sliding window and cleared results keep the thread", async () => {
  const [cat, content] = [calls("call_2", "cat"), result("call_2", "hello")];
  const run = await captured(
    chat([system("It is 10:00."), task], ls),
    chat([system("It is 10:01."), task, ls, listing], cat),
    chat([system("It is 10:01."), result("call_1", "[cleared]"), cat, content], says("Done"), {
      tools: [tool("x")],
    }),
  );
  assert.equal(shape(run), "0s 0u 0a 0t 0a 0t 0a");
  const changes = run.steps.flatMap((step) => step.changed ?? []);
  assert.deepEqual(changes, [{ tools: [] }, { system: "It is 10:01." }, { tools: ["x"] }]);
});

Deno.test("concurrent sub-agents with equal replies keep their own threads, and the main agent resumes", async () => {
  const [a, b, ok] = [user("Read a."), user("Read b."), says("OK")];
  const run = await captured(
    chat([task], ls),
    chat([a], ok),
    chat([b], ok),
    chat([a, ok, user("Go on")], says("A")),
    chat([b, ok, user("Go on")], says("B")),
    chat([task, ls, listing], says("Both read.")),
  );
  assert.equal(shape(run), "0u 0a 1u 1a 2u 2a 1u 1a 2u 2a 0t 0a");
  assert.deepEqual(run.threads, [{}, {}, {}]);
});

Deno.test("an ambiguous quote, or a short one from another conversation, starts a thread", async () => {
  const twins = await captured(
    chat([task], says("OK")),
    chat([task], says("OK")),
    chat([task, says("OK"), user("So?")], says("x")),
  );
  assert.equal(shape(twins), "0u 0a 1u 1a 2u 2a 2u 2a");
  const example = await captured(
    chat([task], says("OK")),
    chat([user("Example"), says("OK"), user("Real")], says("x")),
  );
  assert.equal(shape(example), "0u 0a 1u 1a 1u 1a");
});

Deno.test("a loop of identical calls with one reused id stays one thread", async () => {
  const history = (turns) => [task, ...Array(turns).fill([ls, listing]).flat()];
  const run = await captured(...[0, 1, 2, 3].map((turns) => chat(history(turns), ls)));
  assert.equal(shape(run), "0u 0a 0t 0a 0t 0a 0t 0a");
});

Deno.test("a reply that the agent cut at a stop word is still found", async () => {
  const thought = "Thought: I should look it up.\nAction: search";
  const run = await captured(
    chat([task], says(`${thought}\nObservation: made up`)),
    chat([task, says(thought), user("Observation: real")], says("Done")),
  );
  assert.equal(shape(run), "0u 0a 0u 0a");
});

Deno.test("a retry adds its reply and nothing else", async () => {
  const run = await captured(
    chat([rules, task], ls, failure),
    chat([rules, task], ls),
    chat([rules, task, ls, listing], ls, { reply: "", error: "The client hung up.", end: 3020 }),
    chat([rules, task, ls, listing], says("One file.")),
  );
  assert.equal(shape(run), "0s 0u 0a 0a 0t 0a 0a");
  assert.deepEqual([run.steps[2].error, run.steps[2].call.status], ["HTTP 500: Overloaded", 500]);
  assert.equal(run.steps[5].error, "The client hung up.");
});

Deno.test("a second continuation of one reply is a child thread", async () => {
  const first = says("Here is a plan.");
  const run = await captured(
    chat([rules, task], first),
    chat([rules, task, first, user("Do A")], says("A")),
    chat([rules, task, first, user("Do B")], says("B")),
  );
  assert.equal(shape(run), "0s 0u 0a 0u 0a 1u 1a");
  assert.deepEqual(run.threads, [{}, { parent: 0 }]);
});

Deno.test("a handoff starts a labelled child thread, and a tool that only looks like one does not", async () => {
  const [transfer, done] = [calls("call_1", "transfer_to_billing"), result("call_1", "ok")];
  const offered = { tools: [tool("transfer_to_billing")] };
  const handed = await captured(
    chat([rules, task], transfer, offered),
    chat([system("You do billing."), task, transfer, done], says("Paid.")),
    chat([system("You do billing."), task, transfer, done, says("Paid."), user("Thanks")], says("Bye")),
  );
  assert.equal(shape(handed), "0s 0u 0a 0t 1s 1a 1u 1a");
  assert.deepEqual(handed.threads, [{}, { label: "billing", parent: 0 }]);
  const paid = await captured(
    chat([rules, task], transfer, offered),
    chat([rules, task, transfer, done], says("x"), offered),
  );
  assert.deepEqual(paid.threads, [{}]);
});

Deno.test("labels come from the agent's own signal", async () => {
  const run = await captured(
    chat([task], ls, { agent: "planner" }),
    chat([task], ls, { agent: "critic" }),
    chat([task, ls, listing], says("x"), { agent: "planner" }),
  );
  assert.equal(shape(run), "0u 0a 1u 1a 0t 0a");
  assert.deepEqual(run.threads, [{ label: "planner" }, { label: "critic" }]);
});

Deno.test("results of calls that had no id answer them by name and order", async () => {
  const url = "http://127.0.0.1:9/v1beta/models/scripted:generateContent";
  const asked = { role: "user", parts: [{ text: "Go" }] };
  const content = { role: "model", parts: ["a", "b"].map((name) => ({ functionCall: { name, args: {} } })) };
  const answers = {
    role: "user",
    parts: ["b", "a"].map((name) => ({ functionResponse: { name, response: { output: name } } })),
  };
  const reply = { candidates: [{ content }] };
  const run = await captured({ url, body: { contents: [asked] }, reply }, {
    url,
    body: { contents: [asked, content, answers] },
    reply,
  });
  const [a, b] = run.steps[1].toolCalls;
  assert.deepEqual(run.steps.slice(2, 4).map((step) => [step.text, step.toolCallId]), [["b", b.id], [
    "a",
    a.id,
  ]]);
  assert.equal(run.steps[1].model, "scripted");
});

Deno.test("an unfinished call is a step, and an unknown API is kept as a span", async () => {
  const embedding = { url: "http://127.0.0.1:9/v1/embeddings", body: '{"input": "x"}', reply: "{}" };
  const run = await captured(embedding, { ...chat([task], ls), reply: undefined });
  assert.equal(shape(run), "0s 0u 0a");
  assert.deepEqual([run.steps[0].role, run.steps[0].name], ["span", "POST /v1/embeddings"]);
  assert.deepEqual(requestAt(run, 0), { url: embedding.url, body: embedding.body });
  assert.equal(run.steps[2].end, undefined);
  assert.match(run.steps[2].error, /Unfinished/);
});

Deno.test("requestAt is exact, survives any copy, and says why a step has no request", async () => {
  const body = '{ "seed": 18446744073709551615, "messages": [ {"role":"user", "content":"caf\\u00e9"} ] }\n';
  const run = await captured({ ...chat([], ls), body });
  assert.equal(requestAt({ ...run, outcome: { success: true } }, 1).body, body);
  assert.throws(() => requestAt(run, 0), /the next one is step 1/);
  assert.throws(() => requestAt(run, 7), /no step 7/);
  assert.equal(requestAt(structuredClone(run), 1).body, body);
  assert.equal(requestAt(JSON.parse(JSON.stringify(run)), 1).body, body);
  const saved = await loadTrajectory(new TextEncoder().encode(JSON.stringify(run)));
  assert.throws(() => requestAt(saved, 1), /load it again/);
});

Deno.test("a run's JSON grows with its new text, and inspect --json holds no request", async () => {
  const turns = (length) => {
    const messages = Array.from(
      { length },
      (_, turn) => [user(`Ask ${turn}. `.repeat(40)), says(`Answer ${turn}`)],
    ).flat();
    return Array.from({ length }, (_, turn) => chat(messages.slice(0, 2 * turn + 1), messages[2 * turn + 1]));
  };
  const [short, long] = [
    JSON.stringify(await captured(...turns(20))),
    JSON.stringify(await captured(...turns(80))),
  ];
  assert.ok(long.length < 5 * short.length);
  assert.equal(requestAt(JSON.parse(long), 159).body, JSON.stringify(turns(80)[79].body));
  using folder = tempFolder();
  const { stdout } = await hindcast(["inspect", await writeRun(folder.path, turns(2)), "--json"], {
    cwd: folder.path,
  });
  assert.deepEqual([JSON.parse(stdout).steps.length, JSON.parse(stdout).exchanges], [4, undefined]);
});

Deno.test("a request that builds on a damaged line says so", async () => {
  const open = {
    type: "open",
    kind: "call",
    id: 1,
    start: 0,
    method: "POST",
    url: "http://127.0.0.1/",
    headers: {},
  };
  const lines = [{ format: "hindcast", version: 1, id: "a", start: 0 }, {
    ...open,
    request: { base: 0, parts: [[0, 9]] },
  }];
  const run = await loadTrajectory(
    new TextEncoder().encode(asLines(lines)),
  );
  assert.throws(() => requestAt(run, 0), /lost with a damaged line/);
});

Deno.test("any patch against any text parses as the whole text would", () => {
  const text = fc.oneof(
    fc.tuple(fc.dictionary(fc.string(), fc.jsonValue()), fc.constantFrom(0, 1)).map(([value, gap]) =>
      JSON.stringify(value, null, gap)
    ),
    fc.string(),
  );
  const property = fc.property(text, fc.jsonValue(), fc.array(fc.nat()), (base, extra, cuts) => {
    const [head, tail] = [`{"new":[${JSON.stringify(extra)}],"old":`, "}"];
    const offsets = [0, ...cuts.map((cut) => cut % (base.length + 1)), base.length].sort((a, b) => a - b);
    const copies = offsets.slice(1).map((end, index) => [offsets[index], end - offsets[index]]);
    const parsedBase = parsePatch({ parts: [base] });
    for (const [parts, whole] of [[copies, base], [[head, ...copies, tail], head + base + tail]]) {
      if (whole.includes("__proto__") || !base.startsWith("{") || !base.endsWith("}")) continue;
      const parsed = (() => {
        try {
          return JSON.parse(whole);
        } catch {
          return undefined;
        }
      })();
      if (parsed) assert.deepEqual(bodyOf(parsePatch({ parts }, parsedBase)), parsed);
    }
    assert.equal(parsePatch({ parts: copies }, parsedBase).pieces.map((piece) => piece.text).join(""), base);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("copied messages are not parsed again", () => {
  const [base, more] = ['{"messages":[{"a":1},{"b":2}', ',{"c":3}]}'];
  const first = parsePatch({ parts: [`${base}]}`] });
  const second = parsePatch({ parts: [[0, base.length], more] }, first);
  assert.equal(bodyOf(second).messages[1], bodyOf(first).messages[1]);
});

Deno.test("calls in one stored conversation are one thread", async () => {
  const turn = (conversation, input) => ({
    url: "http://127.0.0.1:9/v1/responses",
    body: { conversation, input },
    reply: { output: [{ type: "message", content: [{ text: "OK" }] }] },
  });
  const run = await captured(turn("a", "One"), turn("b", "Other"), turn({ id: "a" }, "Two"));
  assert.equal(shape(run), "0u 0a 1u 1a 0u 0a");
});

Deno.test("spans and decisions are steps in their agent's thread, and enclose its calls", async () => {
  using folder = tempFolder();
  const writer = new RunWriter(folder.at(".hindcast"));
  const outer = writer.openSpan({ name: "plan", start: 1 });
  const inner = writer.openSpan({ name: "search", start: 2, parent: outer, agent: "scout" });
  const { body, reply } = chat([task], ls);
  const sent = { start: 3, method: "POST", url: CHAT_URL, headers: {}, parent: inner, agent: "scout" };
  writer.closeCall(writer.openCall(sent, JSON.stringify(body)), {
    end: 4,
    status: 200,
    body: JSON.stringify(reply),
  });
  writer.write({ type: "close", id: inner, end: 5, error: "Timed out" });
  const decision = { name: "route", options: ["a", "b"], chosen: "b" };
  writer.write({ type: "decision", ...decision, time: 6, parent: outer });
  const { steps, threads } = await loadTrajectory((await writer.close()).path, { cwd: folder.path });
  assert.deepEqual(steps.map(({ thread, parent }) => [thread, parent]), [[0, undefined], [1, 0], [1, 1], [
    1,
    1,
  ], [0, 0]]);
  assert.deepEqual(threads, [{}, { label: "scout", parent: 0 }]);
  assert.deepEqual([steps[0].end, steps[1].error, steps[4].decision], [undefined, "Timed out", decision]);
});
