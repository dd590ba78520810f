import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Volatile } from "../../lib/features/record/live/playback/volatile.ts";
import { createRedactor } from "../../lib/redact/redact.ts";
import { record } from "../../mod.ts";
import { ANSWER, providerEnv, scriptedProvider } from "../capture/clients/provider.ts";
import { chatDelta, chatReply, cleanEnv, DONE, SSE, upstream } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { python, testNeeding } from "../support/needs.ts";
import { user } from "../wire/support.ts";
import { agent, example, project, pythonClients, upstreamOff } from "./support.ts";

const printing = (messages) => `console.log(await (await ask(${messages})).text());`;

Deno.test("the example agent plays back to the same output, with no upstream and no key", async () => {
  await using at = example();
  const first = await hindcast(["run", "--", ...at.command], at);
  const again = await hindcast(["run", "--playback", "last", "--", ...at.command], {
    ...at,
    env: upstreamOff,
  });
  assert.deepEqual([again.code, again.stdout], [0, first.stdout]);
  assert.match(again.stdout, /cart\.js/);
  assert.match(again.stderr, /tools run again[^]*Played back (\d+) of \1 recorded calls/);
});

testNeeding(
  "python",
  "an Agents SDK agent with a handoff plays back with no upstream and no key",
  async () => {
    await using at = await project();
    const command = [python, pythonClients, "agents_sdk"];
    const provider = await scriptedProvider();
    const first = await at.record(command, { env: { ...cleanEnv, ...providerEnv(provider) } })
      .finally(() => provider[Symbol.asyncDispose]());
    const again = await at.record(command, { playback: first, env: upstreamOff });
    assert.ok(first.output.includes(ANSWER));
    assert.deepEqual([again.exitCode, again.output, again.threads], [0, first.output, [{}, {
      label: "forecaster",
      parent: 0,
    }]]);
  },
);

Deno.test("a clone of a run, or one that came through JSON, plays back", async () => {
  await using at = await project((_body, response) => void response.end(chatReply("Hello")));
  const command = agent(printing('[user("Hi")]'));
  const first = await at.record(command);
  for (const playback of [structuredClone(first), JSON.parse(JSON.stringify(first))]) {
    const again = await at.record(command, { playback, env: upstreamOff });
    assert.deepEqual([again.exitCode, again.output], [0, first.output]);
  }
});

Deno.test("streams, errors, bytes and cut replies play back as they came, and cost nothing", async () => {
  const replies = [
    (response) => void response.writeHead(429, { "retry-after": "0" }).end("Slow down"),
    (response) =>
      void response.writeHead(200, SSE).end(`: ping\r\n\r\n${chatDelta({ content: "Hé 🙂" })}${DONE}`),
    (response) => void response.end(Uint8Array.of(255, 0, 254)),
    (response) => void response.write(chatDelta({ content: "Half" }), () => response.socket.end()),
  ].values();
  await using at = await project((_body, response) => replies.next().value(response));
  const command = agent(`for (let call = 0; call < 4; call++) {
    const reply = await ask([user("Hi")]);
    const bytes = await reply.bytes().then((bytes) => bytes.toHex(), () => "cut");
    console.log(reply.status, reply.headers.get("content-type"), reply.headers.get("retry-after"), bytes);
  }`);
  const first = await at.record(command);
  const again = await at.record(command, { playback: first.id });
  assert.match(first.output, /^429[^]*ff00fe[^]*cut/);
  assert.deepEqual([again.output, again.exitCode, at.model.seen.length], [first.output, 0, 4]);
  assert.ok(again.steps.every(({ call, cost }) => !call || (call.played && cost === 0)));
});

Deno.test("concurrent calls get their own replies, whatever their order, dates, run ids and secrets", async () => {
  await using at = await project(({ messages }) =>
    chatReply(/Worker \d+, order \w+/.exec(messages[0].content)[0])
  );
  const command = (date, order) =>
    agent(`const jobs = [[1, "a1b2c3d4"], [2, "a1b2c3d4"], [2, "e5f6a7b8"], [11, "a1b2c3d4"]]${order};
    const replies = await Promise.all(jobs.map(async ([worker, order]) => {
      const prompt = \`Worker \${worker}, order \${order}. It is ${date}, in run \${crypto.randomUUID()}.\`;
      const reply = await ask([system(prompt), user("My token is " + (Deno.env.get("SHOP_TOKEN") ?? "") + ".")]);
      return [worker, order, await reply.text()].join();
    }));
    console.log(replies.sort().join());`);
  const env = { ...at.options.env, SHOP_TOKEN: "0123456789-made-up-token" };
  const first = await at.record(command("Monday, May 4, 2026 at 9:05 AM", ""), { env });
  const again = await at.record(command("Friday, December 25, 2026 at 11:30 PM", ".reverse()"), {
    playback: first,
  });
  assert.deepEqual([again.output, again.exitCode, at.model.seen.length], [first.output, 0, 4]);
});

Deno.test("a request that was never recorded fails, shows the nearest, and stays here", async () => {
  await using at = await project();
  await at.record(agent(printing(`[user("Name a colour")]`) + printing(`[user("Add 2 and 3, please")]`)));
  const play = (code) => hindcast(["run", "--playback", at.first, "--", ...agent(code)], at.options);
  at.first = [...Deno.readDirSync(at.folder.at(".hindcast", "runs"))][0].name.slice(0, 12);
  const changed = await play(printing(`[user("Add 2 and 4, please")]`));
  assert.equal(changed.code, 1);
  assert.match(
    changed.stderr,
    /step 3, which differs in 1 place:\n {2}messages\[0\]\.content\n.*2 and 3.*\n.*2 and 4/,
  );
  assert.match(changed.stdout, /not in run/);
  const repeated = await play(printing(`[user("Name a colour")]`).repeat(2));
  assert.match(repeated.stderr, /repeats the request of step 1/);
  assert.equal(at.model.seen.length, 2);
});

Deno.test("a run that was recorded under a fix plays back without it, and the user's patterns are ignored", async () => {
  await using at = await project();
  const command = (host) => agent(printing(`[{ ...user("On host ${host}."), sent: Date.now() / 1000 }]`));
  const fixes = { name: "rule", system: () => "Rule.", hint: "Hint.", model: "other" };
  const first = await at.record(command("apple"), { fixes });
  const again = await at.record(command("pear"), { playback: first, ignore: [/host \w+/] });
  assert.deepEqual([again.output, again.exitCode], [first.output, 0]);
});

Deno.test("what cannot be played back says why before the agent starts", async () => {
  await using at = await project(undefined, {
    "log.json": [user("Hi"), { role: "assistant", content: "Hello" }],
  });
  const run = await at.record(agent(printing(`[user("Hi")]`)));
  const refused = (options, message) =>
    assert.rejects(record("exit 3", { ...at.options, ...options }), message);
  await refused({ playback: "log.json" }, /cannot be played back\. It is a .* log/);
  await refused({ playback: run, hints: { name: "hint", hint: "Hint." } }, /takes no fix/);
  await refused({ playback: run, ignore: ["("] }, /Cannot ignore/);
  await refused({ fork: { run, step: 3 } }, /no step 3/);
  await refused({ playback: run, setup: "exit 7" }, /set-up exited with status 7/);
});

const volatile = new Volatile(createRedactor({}));
const isSame = (recorded, live) =>
  "loose" in volatile.compare(`Note: ${recorded}. End`, `Note: ${live}. End`);

Deno.test("dates, times and ids may differ, in the forms that programs print", async () => {
  const dates = fc.date({ min: new Date("2020"), max: new Date("2033"), noInvalidDate: true });
  const forms = [
    (date) => date.toISOString(),
    (date) => date.toISOString().replace("T", " ").replace("Z", "000+00:00"),
    (date) => date.toISOString().replace(/[-:]|\..*/g, ""),
    (date) => date.toUTCString(),
    (date) => date.toDateString(),
    (date) => date.toUTCString().replace(/(\w+), 0?(\d+) (\w+) (\d+) (.*) GMT/, "$1 $3 $2 $5 $4"),
    (date) => date.toUTCString().replace(/(\w+), (\d+) (\w+) (\d+) (.*)/, "$1 $3 $2 $5 $4"),
    (date) => date.toLocaleString("en-US", { timeZone: "America/New_York", timeZoneName: "short" }),
    (date) => date.toLocaleDateString("ja-JP", { dateStyle: "long" }),
    (date) => date.toLocaleString("en-US"),
    (date) => date.toLocaleString("de-DE"),
    (date) => date.toLocaleDateString("en-US", { dateStyle: "full" }),
    (date) => date.toLocaleDateString("en-GB", { dateStyle: "long" }),
    (date) => date.getTime(),
    (date) => date.getTime() / 1000,
    (date) => `run-${date.getTime().toString(16).slice(-8)}`,
    (date) => `"run_id": "${date.getTime().toString(36).slice(-6)}"`,
    (date) => `/tmp/tmp${date.getTime().toString(36)}/a.py`,
    (date) => `passed in ${(date.getMilliseconds() / 100).toFixed(2)}s`,
  ];
  const property = fc.property(dates, dates, fc.constantFrom(...forms), (a, b, form) => {
    assert.ok(isSame(form(a), form(b)), `${form(a)} | ${form(b)}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  assert.ok(isSame("09:05:00 GMT+0100 (Central European Standard Time)", "23:00:01 GMT-0400 (Eastern Time)"));
  const pem = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`).join(
    `\n${"QUJD".repeat(16)}\n`,
  );
  assert.ok(isSame("[REDACTED:private-key]", pem));
  assert.ok(isSame("12345678", "a1b2c3d4") && isSame("a1b2c3d4", "abcdefab"));
});

Deno.test("numbers, names and words may not differ", () => {
  const pairs = [
    ["total 12345678", "total 12345679"],
    ["agent 1", "agent 2"],
    ["use sha256sum", "use sha512sum"],
    ["use html2text", "use html2json"],
    ["use md5sum", "use delete"],
    ["file10.txt", "file11.txt"],
    ["/tmp/apples.txt", "/tmp/grapes.txt"],
    ["app.js:10:15", "app.js:12:15"],
    ["wait 5s", "wait 9s"],
    ["on 2026-01-01", "on holiday"],
    ["run tests", "run build"],
    ["marked 3", "marked 4"],
    ["decode 10", "decode 12"],
    ["key [REDACTED:secret] here", "key abc\nand more here"],
  ];
  for (const [recorded, live] of pairs) assert.ok(!isSame(recorded, live), `${recorded} | ${live}`);
});

Deno.test("playback refuses to start where the recorded calls would pass the proxy by", async () => {
  await using at = await project();
  const command = agent(
    `Deno.env.set("OPENAI_BASE_URL", Deno.env.get("LLM_URL")); ${printing(`[user("Hi")]`)}`,
  );
  const env = { ...at.options.env, LLM_URL: at.model.url };
  const playback = await at.record(command, { env, endpoints: ["LLM_URL"] });
  await assert.rejects(at.record(command, { env, playback }), /recorded with --env LLM_URL/);
  const idle = await at.record("exit 0", { env, playback, endpoints: ["LLM_URL"] });
  assert.deepEqual([idle.exitCode, at.model.seen.length], [1, 1]);
});

Deno.test("an upload plays back whatever its boundary, and only for the same file", async () => {
  await using at = await project();
  await using model = await upstream((response) => void response.end("Heard"));
  const command = (byte) =>
    agent(`const body = new FormData();
    body.set("file", new File([Uint8Array.of(255, ${byte})], "a.wav"));
    const reply = await fetch(Deno.env.get("OPENAI_BASE_URL") + "/audio/transcriptions", { method: "POST", body });
    console.log(await reply.text());`);
  const playback = await at.record(command(1), { env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` } });
  const same = await at.record(command(1), { playback });
  const other = await at.record(command(2), { playback });
  assert.deepEqual([same.output, same.exitCode, other.exitCode], ["Heard\n", 0, 1]);
});

Deno.test("a request that playback cannot read fails, and stays here", async () => {
  await using at = await project();
  const playback = await at.record(agent(printing(`[user("Hi")]`)));
  const again = await at.record(
    agent(`${printing(`[user("Hi")]`)}
    const init = { method: "POST", headers: { "content-encoding": "unknown" }, body: Uint8Array.of(255) };
    const reply = await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", init);
    console.log(reply.status, await reply.text());`),
    { playback },
  );
  assert.match(again.output, /502 .*encoding .*is unknown/);
  assert.equal(at.model.seen.length, 1);
});

Deno.test("a secret's place takes a secret, and no words beside it", async () => {
  await using at = await project(({ messages }) => chatReply(`${messages[0].content.length}`));
  const env = { ...at.options.env, SHOP_PASSWORD: "a made-up phrase of words" };
  const command = (ends) =>
    agent(`const replies = {};
    for (const end of ${JSON.stringify(ends)}) {
      const reply = await ask([system("Use " + (Deno.env.get("SHOP_PASSWORD") ?? "none") + end), user("Go")]);
      replies[end] = await reply.text();
    }
    console.log(Object.entries(replies).sort().join());`);
  const ends = ["", " Be terse.", "&page=2"];
  const playback = await at.record(command(ends), { env });
  for (const more of [{ env }, {}]) {
    const again = await at.record(command(ends.toReversed()), { playback, ...more });
    assert.deepEqual([again.output, again.exitCode], [playback.output, 0]);
  }
  assert.equal((await at.record(command([" Be rude."]), { playback, env })).exitCode, 1);
});

Deno.test("a request that cannot be read fails a playback, though the agent hides the error", async () => {
  await using at = await project();
  const recorded = await at.record(agent(printing('[user("Hi")]')));
  const unreadable = {
    'encoding "lz4" is unknown': '{ body: Uint8Array.of(255), headers: { "content-encoding": "lz4" } }',
    "over 80 MiB": "{ body: new Uint8Array(81 * 2 ** 20) }",
  };
  for (const [why, init] of Object.entries(unreadable)) {
    const command = agent(`await ask([user("Hi")]);
      const url = Deno.env.get("OPENAI_BASE_URL") + "/chat/completions";
      console.log((await fetch(url, { method: "POST", ...${init} })).status);`);
    const { exitCode, output } = await at.record(command, { playback: recorded });
    assert.deepEqual([exitCode, output, at.model.seen.length], [1, "502\n", 1]);
    assert.ok(at.notes.some((note) => note.includes(why)));
  }
});
