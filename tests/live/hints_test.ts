import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { AwsV4Signer } from "aws4fetch";
import * as fc from "fast-check";
import OpenAI from "openai";
import { loadTrajectory, openRecorder, requestAt, testHint } from "../../mod.ts";
import { chatDelta, chatReply, DONE, open, post, proxied, SSE, upstream } from "../capture/support.ts";
import { hindcast, root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { calls, completion, result, says, system, user, writeRun } from "../wire/support.ts";
import { afterError, agent, project } from "./support.ts";

const HINT = user(afterError.hint);
const body = (messages) => JSON.stringify({ model: "scripted", messages });
const sent = ({ seen }) => seen.map(({ body }) => JSON.parse(body));
/** Answers with a call whose id counts the replies in the request. */
const calling = (response, { body }) => {
  const { length } = JSON.parse(body).messages.filter(({ role }) => role === "assistant");
  response.end(JSON.stringify(completion(calls(`call-${length}`, "run"))));
};
const loop = [
  user("Go"),
  ...["Error: no such file", "Fine", "Fine too"].flatMap((text, at) => [
    calls(`call-${at}`, "run"),
    result(`call-${at}`, text),
  ]),
];
const turns = [1, 3, 5, 7].map((end) => loop.slice(0, end));

async function converse({ chat }, conversations = turns) {
  for (const messages of conversations) await post(chat, body(messages));
}

Deno.test("a hint goes in when its trigger holds, stays in its place, and is marked in the record", async () => {
  await using at = await proxied(calling, { hints: afterError });
  await converse(at);
  const hinted = loop.toSpliced(3, 0, HINT);
  assert.deepEqual(
    sent(at.model).map(({ messages }) => messages),
    [1, 4, 6, 8].map((end) => hinted.slice(0, end)),
  );
  const [run] = await at.runs();
  const injected = run.steps.filter((step) => step.injected).map((
    { index, name, text },
  ) => [index, name, text]);
  assert.deepEqual([run.threads.length, injected], [1, [[3, "after-error", afterError.hint]]]);
  assert.deepEqual([run.steps[1].call.fixes, run.steps[4].call.fixes], [undefined, ["after-error"]]);
  assert.equal(requestAt(run, 4).body, at.model.seen[1].body.toString());
});

Deno.test("nothing is injected unless it is asked for", async () => {
  const files = { ".hindcast/hints/always.ts": `export default { hint: "Always." }` };
  await using at = await proxied(calling, { files });
  await converse(at);
  assert.deepEqual(sent(at.model).map(({ messages }) => messages), turns);
});

Deno.test("a hint stays out of other conversations, and a retry has it once", async () => {
  let count = 0;
  const failOnce = (response, request) =>
    ++count === 2 ? response.writeHead(500).end() : calling(response, request);
  await using at = await proxied(failOnce, { hints: [afterError] });
  const other = [user("Other"), says("Hm"), user("Go on")];
  await converse(at, [turns[0], turns[1], turns[1], other]);
  const hinted = [...turns[1], HINT];
  assert.deepEqual(sent(at.model).map(({ messages }) => messages), [turns[0], hinted, hinted, other]);
});

Deno.test("a hint follows its place through a sliding window, and leaves with it", async () => {
  await using at = await proxied(calling, { hints: afterError });
  const [slid, past] = [loop.slice(1, 5), loop.slice(3, 7)];
  await converse(at, [turns[0], turns[1], slid, past]);
  assert.deepEqual(sent(at.model).slice(2).map(({ messages }) => messages), [
    slid.toSpliced(2, 0, HINT),
    past,
  ]);
});

Deno.test("a hint with no trigger is said once, also beside a fix that adds a system prompt", async () => {
  const fixes = { name: "rule", system: () => "Rule.", model: "openai:other" };
  await using at = await proxied(calling, { hints: { name: "once", hint: afterError.hint }, fixes });
  await converse(at);
  assert.deepEqual(sent(at.model).at(-1), {
    model: "other",
    messages: [system("Rule."), ...loop.toSpliced(1, 0, HINT)],
  });
});

Deno.test("a hint stays when the agent calls again before its stream has closed", async () => {
  const holdOpen = (response, { body }) =>
    response.writeHead(200, SSE).write(
      chatDelta({ content: `Reply ${JSON.parse(body).messages.length}` }) + DONE,
    );
  const hints = { name: "first", when: (past) => past.run.steps.length === 1, hint: afterError.hint };
  await using at = await proxied(holdOpen, { hints });
  const later = [user("Go"), says("Reply 2"), user("On")];
  for (const messages of [later.slice(0, 1), later]) {
    const reply = await open(at.chat, body(messages));
    await new Promise((resolve) => reply.on("error", () => {}).once("data", resolve));
  }
  assert.deepEqual(sent(at.model)[1].messages, later.toSpliced(1, 0, HINT));
});

Deno.test("a hint that the provider has stored is not sent again", async () => {
  const answer = (response) =>
    response.end(JSON.stringify({ id: "resp_1", status: "completed", output: [] }));
  await using at = await proxied(answer, { hints: { name: "once", hint: afterError.hint } });
  await post(`${at.root}/responses`, JSON.stringify({ input: "Go" }));
  await post(`${at.root}/responses`, JSON.stringify({ input: "Go", previous_response_id: "resp_1" }));
  assert.deepEqual(sent(at.model).map(({ input }) => input), [[user("Go"), HINT], "Go"]);
});

Deno.test("thinking that was signed under a fix is kept, and older thinking is left out", async () => {
  const thought = (text) =>
    says([{ type: "thinking", thinking: text, signature: "s" }, { type: "text", text }]);
  const answer = (response) => response.end(JSON.stringify(thought("New")));
  await using at = await proxied(answer, { fixes: { name: "rule", system: () => "Rule." } });
  const messages = [user("A"), thought("Old"), user("B"), thought("New"), user("C")];
  for (const end of [3, 5]) await post(`${at.root}/v1/messages`, body(messages.slice(0, end)));
  assert.deepEqual(sent(at.model)[1].messages, messages.with(1, says([{ type: "text", text: "Old" }])));
});

for (const [what, code] of Object.entries({ throws: "throw new Error('Oops')", hangs: "for (;;);" })) {
  Deno.test(`a hint that ${what} leaves the call as it was, from a file or an object`, async () => {
    const files = { "bad.ts": `export default { when() { ${code} }, hint: "Never." }` };
    await Promise.all(
      ["bad.ts", { name: "bad", when: new Function(code), hint: "Never." }].map(async (hints) => {
        await using at = await proxied(undefined, { files, hints });
        const text = `{ "messages": [{"role": "user", "content": "Hi"}] }`;
        assert.equal((await post(at.chat, text)).text, chatReply());
        assert.equal(at.model.seen[0].body.toString(), text);
        assert.match(at.notes.join(), /bad failed, and the call went on without it: .*(Oops|time limit)/);
      }),
    );
  });
}

Deno.test("a hint's file cannot read the project", async () => {
  const hint = `export default { when: () => Deno.readTextFileSync("../../../notes.txt"), hint: "Never." }`;
  const files = { "notes.txt": "Private", ".hindcast/hints/nosy/hint.ts": hint };
  await using at = await proxied(undefined, { files, hints: "nosy" });
  await post(at.chat, body([user("Hi")]));
  assert.deepEqual(sent(at.model)[0].messages, [user("Hi")]);
  assert.match(at.notes.join(), /reads only its own folder/);
});

Deno.test("a call that AWS's key signed is signed again, or else left as it was", async () => {
  const key = {
    accessKeyId: "AKIDEXAMPLE",
    secretAccessKey: "made-up",
    region: "eu-west-1",
    service: "bedrock",
  };
  const signature = async (url, body, datetime = "20260101T000000Z") => {
    const signer = new AwsV4Signer({ ...key, url, body, method: "POST", datetime });
    return Object.fromEntries((await signer.sign()).headers);
  };
  for (const AWS_ACCESS_KEY_ID of [key.accessKeyId, "ANOTHER"]) {
    const env = { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY: key.secretAccessKey };
    await using at = await proxied(undefined, { env, hints: { name: "once", hint: "Hint." } });
    const [path, text] = ["/model/m/converse", JSON.stringify({ messages: [user([{ text: "Hi" }])] })];
    await post(at.root + path, text, { headers: await signature(at.model.url + path, text) });
    const [{ headers, body }] = at.model.seen;
    assert.equal(body.includes("Hint."), AWS_ACCESS_KEY_ID === key.accessKeyId);
    assert.equal(
      headers.authorization,
      (await signature(at.model.url + path, body.toString(), headers["x-amz-date"])).authorization,
    );
  }
});

Deno.test("the recorder injects hints into a client's calls", async () => {
  using folder = tempFolder();
  await using model = await upstream((response, request) =>
    calling(response.setHeader("content-type", "application/json"), request)
  );
  const recorder = openRecorder({ cwd: folder.path, hints: [afterError] });
  const client = new OpenAI({ baseURL: `${model.url}/v1`, apiKey: "none", fetch: recorder.fetch });
  for (const messages of turns) await client.chat.completions.create({ model: "scripted", messages });
  const run = await loadTrajectory((await recorder.close()).path);
  assert.deepEqual(sent(model).at(-1).messages, loop.toSpliced(3, 0, HINT));
  assert.deepEqual([run.threads.length, run.steps[3].injected], [1, true]);
});

Deno.test("a recorder whose hint is missing says so, and its calls go on", async () => {
  using folder = tempFolder();
  await using model = await upstream();
  const warnings = [];
  await using recorder = openRecorder({
    cwd: folder.path,
    hints: "none",
    onWarning: (text) => warnings.push(text),
  });
  const reply = await recorder.fetch(`${model.url}/v1/chat/completions`, {
    method: "POST",
    body: body(turns[0]),
  });
  assert.equal(await reply.text(), chatReply());
  assert.match(warnings.join(), /There is no hint "none"/);
});

Deno.test("a created hint is listed, and fires live where its test says", async () => {
  await using at = await project(({ messages }) =>
    JSON.stringify(completion(calls(`call-${messages.length >> 1}`, "run")))
  );
  const cli = (...args) => hindcast(args, at.options);
  await writeRun(
    at.folder.path,
    turns.map((messages, turn) => ({
      body: { messages },
      reply: completion(calls(`call-${turn}`, "run")),
    })),
  );
  assert.match((await cli("hint", "create", "careful")).stdout, /hint test careful last/);
  assert.match((await cli("hint", "ls")).stdout, /careful +on its trigger +That call failed/);
  const { firings } = JSON.parse((await cli("hint", "test", "careful", "last", "--json")).stdout);
  assert.deepEqual(firings.map(({ step, after }) => [step, after]), [[3, "Error: no such file"]]);
  const script = agent(
    `for (const turn of ${JSON.stringify(turns.slice(0, 2))}) await (await ask(turn)).text();`,
  );
  assert.match((await cli("run", "--hint", "careful", "--", ...script)).stderr, /careful changed 1 call\./);
  assert.equal((await loadTrajectory("last", { cwd: at.options.cwd })).steps[3].name, "careful");
  const missing = await cli("run", "--hint", "carefull", "--", ...script);
  assert.deepEqual([missing.code, at.model.seen.length], [2, 2]);
});

Deno.test("a live hint sees the failures that its test sees, where results have no ids", async () => {
  const commands = ["pay", "cat old.log"];
  const outputs = ['{"error": "card declined"}', "fine\nERROR: an old one"];
  const ask = (at) => ({
    role: "model",
    parts: [{ functionCall: { name: "sh", args: { command: commands[at] } } }],
  });
  const answer = (at) => ({
    role: "user",
    parts: [{ functionResponse: { name: "sh", response: { output: outputs[at] } } }],
  });
  let replies = 0;
  await using at = await proxied(
    (response) => response.end(JSON.stringify({ candidates: [{ content: ask(replies++ % 2) }] })),
    { hints: afterError },
  );
  const contents = [{ role: "user", parts: [{ text: "Go" }] }, ask(0), answer(0), ask(1), answer(1)];
  for (const end of [1, 3, 5]) {
    await post(
      `${at.root}/v1beta/models/m:generateContent`,
      JSON.stringify({ contents: contents.slice(0, end) }),
    );
  }
  const [run] = await at.runs();
  assert.deepEqual(run.steps.filter(({ injected }) => injected).map(({ index }) => index), [3]);
  assert.deepEqual((await testHint(run, afterError)).firings.map(({ step }) => step), [4]);
});

Deno.test("a hint's test finds, in a run that was recorded under it, the places where it fired", async () => {
  await using at = await project();
  const hints = { name: "greeted", when: (past) => past.last().text === "Hi", hint: "Greet back." };
  const run = await at.record(agent(`await (await ask([user("Hi")])).text();`), { hints });
  assert.deepEqual((await testHint(run, hints)).firings.map(({ step }) => step), [2]);
});

Deno.test("a hint's test reports where it throws", async () => {
  const { errors, firings } = await testHint(loop, {
    ...afterError,
    when: (past) => past.last("tool").error,
  });
  assert.deepEqual([errors.map(({ step }) => step), firings.map(({ step }) => step)], [[1], [3]]);
});

testNeeding(["packages", "npx"], "the recorder injects a hint on Node", async () => {
  const { imports } = JSON.parse(Deno.readTextFileSync(`${root}deno.json`));
  const parser = imports["eventsource-parser"].slice("npm:".length);
  using folder = tempFolder({ "package.json": { type: "module" } });
  await using model = await upstream();
  for (const name of ["lib", "record.ts"]) cpSync(root + name, folder.at(name), { recursive: true });
  folder.write(
    "agent.js",
    `import { openRecorder } from "./record.ts";
    const indexed = { name: "indexed", hint: "${afterError.hint}", when: (past) => past.calls().some((call) => past.identical(call)[0]) };
    const recorder = openRecorder({ hints: process.argv[2] ? indexed : { name: "any", when: () => true, hint: "${afterError.hint}" } });
    await recorder.fetch("${model.url}/v1/chat/completions", { method: "POST", body: process.argv[2] ?? '${
      body(turns[0])
    }' });
    await recorder.close();`,
  );
  const run = (program, ...args) => new Deno.Command(program, { args, cwd: folder.path }).output();
  await run("npm", "install", parser);
  const { stderr } = await run("npx", "--yes", "node@22.24.0", "agent.js");
  assert.deepEqual(sent(model)[0]?.messages, [...turns[0], HINT], new TextDecoder().decode(stderr));
  // A trigger that looks up earlier calls must need no built-in that Node lacks.
  const second = await run("npx", "--yes", "node@22.24.0", "agent.js", body(turns[1]));
  assert.deepEqual(sent(model)[1]?.messages, [...turns[1], HINT], new TextDecoder().decode(second.stderr));
});

Deno.test("a request of any shape goes upstream under a hint", async () => {
  await using at = await proxied(undefined, { hints: { name: "any", when: () => true, hint: "Hint." } });
  const item = fc.oneof(
    fc.jsonValue(),
    fc.record({ role: fc.constantFrom("user", "assistant", "tool"), content: fc.jsonValue() }),
  );
  const paths = fc.constantFrom(
    "chat/completions",
    "responses",
    "v1/messages",
    "models/m:generateContent",
    "model/m/converse",
  );
  const property = fc.asyncProperty(paths, fc.oneof(fc.array(item), fc.jsonValue()), async (path, items) => {
    const { status, text } = await post(
      `${at.root}/${path}`,
      JSON.stringify({ messages: items, input: items, contents: items }),
    );
    assert.equal(status, 200, text);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
