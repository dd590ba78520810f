import assert from "node:assert/strict";
import { experiment, loadTrajectory, replay, requestAt } from "../../mod.ts";
import { upstream } from "../capture/support.ts";
import { tempFolder } from "../support/folder.ts";
import { calls, captured, chat, completion, result, says, system, user } from "../wire/support.ts";
import { blindEdit, edit, faultyRun, promptFix, read, scripted, tools } from "./support.ts";

/** Replays against a scripted model, and gives the result with the requests that were sent. */
async function replayed(run, step, options = {}, answer = () => read) {
  const fetch = scripted(answer);
  const outcome = await replay(run, step, { fetch, save: false, ...options });
  return { ...outcome, requests: fetch.requests, sent: fetch.requests.map(({ body }) => JSON.parse(body)) };
}

const model = "openai:scripted";
const simple = () => captured(chat([system("Rules"), user("Go")], edit, { tools }));

Deno.test("a clone of a run, or one that came through JSON, replays as the run does", async () => {
  const run = await simple();
  for (const copy of [structuredClone(run), JSON.parse(JSON.stringify(run))]) {
    const { requests } = await replayed(copy, 2, { samples: 1 }, () => says("Again"));
    assert.deepEqual(requests, [requestAt(run, 2)]);
  }
});

Deno.test("a captured step is sent again byte for byte, and each sample is fresh", async () => {
  const run = await simple();
  const { samples, calls, requests, original } = await replayed(
    run,
    2,
    { samples: 3 },
    (_, chance) => says(`${chance}`),
  );
  assert.deepEqual(requests, Array(3).fill(requestAt(run, 2)));
  assert.deepEqual([calls, new Set(samples.map(({ text }) => text)).size, samples[0].index, original], [
    3,
    3,
    2,
    run.steps[2],
  ]);
});

Deno.test("an imported step goes out as a chat request, with every call beside its result", async () => {
  const unanswered = calls("call_u", "read");
  const messages = [
    system("Rules"),
    user("Go"),
    edit,
    user("Wait"),
    result("call_e", "done"),
    unanswered,
    user("So?"),
    read,
  ];
  const { sent } = await replayed({ messages, tools }, 7, { model });
  const paired = [
    edit,
    result("call_e", "done"),
    user("Wait"),
    unanswered,
    result("call_u", "[no result was recorded]"),
  ];
  assert.deepEqual(sent, [{
    model: "scripted",
    messages: [...messages.slice(0, 2), ...paired, user("So?")],
    tools,
  }]);
});

Deno.test("an imported log's secrets do not go to the model", async () => {
  const key = `sk-ant-api03-${"a1B2c3D4".repeat(11)}`;
  const { requests, notes } = await replayed([user(`Use ${key}`), says("OK")], 1, { model });
  assert.match(requests[0].body, /Use \[REDACTED:/);
  assert.match(notes.join(), /placeholders/);
});

Deno.test("a log that lacks the agent's prompt or tools is refused before any call, unless they are supplied", async () => {
  const log = { ...await loadTrajectory([user("Go"), edit]), format: "claude-code" };
  const fetch = scripted(() => read);
  await assert.rejects(
    replay(log, 1, { model, fetch }),
    /lacks the agent's system prompt and tool definitions.*--like/,
  );
  await assert.rejects(replay([user("Go"), edit], 1, { model, fetch }), /lacks the agent's tool definitions/);
  assert.equal(fetch.requests.length, 0);
  const { sent } = await replayed(log, 1, { model, like: await simple() });
  assert.deepEqual([sent[0].messages, sent[0].tools], [[system("Rules"), user("Go")], tools]);
});

Deno.test("a step that cannot be replayed says why", async () => {
  const run = await faultyRun("run", { healthy: true });
  await assert.rejects(
    replayed(run, 3, { model }),
    /tool step, not a model's reply; step 2 made the call, and step 4 is the next/,
  );
  await assert.rejects(replayed(run, 2), /needs a model/);
  await assert.rejects(replayed(run, 70), /no step 70/);
  await assert.rejects(replayed(run, 2, { model, samples: 0 }), /samples must be/);
  const other = await captured({ url: "http://127.0.0.1:9/v1/embeddings", body: "{}", reply: "{}" });
  await assert.rejects(replayed(other, 0), /an API that Hindcast does not read/);
});

Deno.test("a fix that changes nothing, does not apply or throws is an error", async () => {
  const run = await simple();
  const same = {
    name: "same",
    system: (text) => text,
    tools: (list) => list,
    messages: (text) => text,
    model: "scripted",
  };
  await assert.rejects(replayed(run, 2, { fix: same }), /same changes nothing/);
  await assert.rejects(
    replayed(run, 2, { fix: { name: "never", hint: "x", when: () => false } }),
    /`when` does not hold/,
  );
  await assert.rejects(
    replayed(run, 2, { fix: { name: "bad", system: () => null.x } }),
    /The fix bad failed/,
  );
});

Deno.test("a fix's messages covers the system prompt, after its system", async () => {
  const fix = { name: "both", system: (text) => `${text}!`, messages: (text, role) => `${role}:${text}` };
  assert.deepEqual((await replayed(await simple(), 2, { fix })).sent[0].messages, [
    system("system:Rules!"),
    user("user:Go"),
  ]);
});

const thinking = { type: "thinking", thinking: "Hm", signature: "sig" };
const claudeRun = (host = "http://127.0.0.1:9") =>
  captured({
    url: `${host}/v1/messages`,
    body: {
      model: "claude",
      system: "Rules",
      messages: [user("Go"), says([thinking, { type: "text", text: "Sure?" }]), user("Yes")],
    },
    reply: { content: [] },
  });

Deno.test("signed thinking is dropped when what it signs was edited, and kept under a hint", async () => {
  const edited = await replayed(await claudeRun(), 4, { fix: promptFix("a") });
  assert.deepEqual(edited.sent[0].messages[1].content, [{ type: "text", text: "Sure?" }]);
  assert.match(edited.notes.join(), /thinking blocks were left out/);
  const hinted = await replayed(await claudeRun(), 4, { fix: { name: "h", hint: "Hint" } });
  assert.deepEqual([hinted.sent[0].messages[1].content[0], hinted.notes], [thinking, []]);
});

Deno.test("another provider's model gets a chat request, and the same provider's keeps the request", async () => {
  const run = await claudeRun("https://api.anthropic.com");
  const same = await replayed(run, 4, { model: "anthropic:other", apiKey: "none" });
  assert.deepEqual([same.requests[0].url, same.sent[0].model, same.sent[0].system], [
    "https://api.anthropic.com/v1/messages",
    "other",
    "Rules",
  ]);
  const { sent, requests } = await replayed(run, 4, { fix: { name: "gpt", model }, apiKey: "none" });
  assert.match(requests[0].url, /\/chat\/completions$/);
  assert.deepEqual(sent, [{
    model: "scripted",
    messages: [system("Rules"), user("Go"), says("Sure?"), user("Yes")],
  }]);
});

Deno.test("a run that names a foreign host gets neither a call nor a key", async () => {
  const fetch = scripted(() => read);
  for (const origin of ["https://api.anthropic.com.example", "http://model.localhost"]) {
    const run = await claudeRun(origin);
    await assert.rejects(replay(run, 4, { fetch, apiKey: "the-users-key" }), /no provider's own host/);
  }
  assert.deepEqual(fetch.requests, []);
});

Deno.test("a chain of stored responses is rebuilt, and one that leads outside the recording is refused", async () => {
  const url = "ws://127.0.0.1:9/v1/responses";
  const call = { type: "function_call", call_id: "c", name: "ls", arguments: "{}" };
  const answer = { type: "function_call_output", call_id: "c", output: "a.txt" };
  const second = {
    url,
    method: "WS",
    body: { type: "response.create", previous_response_id: "resp_1", input: [answer] },
    reply: {},
  };
  const output = [{ type: "reasoning", id: "rs_1" }, { ...call, id: "fc_1" }];
  const run = await captured({ url, body: { input: "Go" }, reply: { id: "resp_1", output } }, second);
  const { sent, requests } = await replayed(run, 3);
  assert.deepEqual([requests[0].url, sent[0]], ["http://127.0.0.1:9/v1/responses", {
    input: [user("Go"), call, answer],
    stream: true,
  }]);
  await assert.rejects(replayed(await captured(second), 1), /stored response resp_1, which was not recorded/);
});

Deno.test("a dry run sends nothing and estimates the cost", async () => {
  const { requests, calls, estimate } = await replayed(await simple(), 2, {
    samples: 4,
    model: "gpt-4o",
    dryRun: true,
  });
  assert.deepEqual([requests, calls, estimate.calls, estimate.usage], [[], 0, 4, { input: 40, output: 8 }]);
  assert.ok(estimate.cost > 0);
});

Deno.test("the cap returns what was paid for, which is saved without secrets", async () => {
  using folder = tempFolder({ ".env": "SERVICE_TOKEN=a1b2c3d4e5f6g7h8i9j0\n" });
  const options = { samples: 1e9, maxCalls: 2, save: true, cwd: folder.path };
  const { samples, stopped, saved } = await replayed(
    await simple(),
    2,
    options,
    () => says("It is a1b2c3d4e5f6g7h8i9j0"),
  );
  const lines = Deno.readTextFileSync(saved).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  assert.deepEqual([samples.length, stopped, lines.length, lines[0].version], [2, "cap", 2, 1]);
  assert.match(lines[0].reply.text, /^It is \[REDACTED/);
});

Deno.test("apiKey goes to one host only, and not to a provider that it plainly is not from", async () => {
  const hostsGiven = async (apiKey, runs, options) => {
    const hosts = new Set();
    const fetch = (url, { headers }) => {
      if ([...headers.values()].join().includes(apiKey)) hosts.add(new URL(url).host);
      return Response.json({ choices: [{ message: edit }] });
    };
    await experiment(runs, blindEdit, { apiKey, fetch, maxCalls: 6, save: false, ...options });
    return [...hosts];
  };
  const fixes = { name: "other", model: "groq:scripted" };
  assert.deepEqual(await hostsGiven("the-users-key", await faultyRun(), { model, fixes }), [
    "api.openai.com",
  ]);
  const url = "https://api.groq.com/openai/v1/chat/completions";
  const strangers = await captured(chat([user("Go")], edit, { tools, url }));
  assert.deepEqual(await hostsGiven("sk-ant-scripted", strangers), []);
  assert.deepEqual(await hostsGiven("gsk_scripted", strangers), ["api.groq.com"]);
});

Deno.test("fewer calls run at once while a server answers 429, so retries do not use up the cap", async () => {
  let underWay = 0;
  const oneAtATime = async () => {
    const isBusy = underWay++ > 0;
    await new Promise((resolve) => setTimeout(resolve, isBusy ? 0 : 2));
    underWay--;
    return isBusy ? new Response("", { status: 429, headers: { "retry-after-ms": "5" } }) : read;
  };
  const { samples, stopped } = await replayed(await simple(), 2, {
    samples: 20,
    concurrency: 8,
    maxCalls: 70,
  }, oneAtATime);
  assert.deepEqual([samples.length, stopped], [20, undefined]);
});

Deno.test("an answer that holds no reply is a failed call, and a failing `when` names its fix", async () => {
  const { samples } = await replayed(await simple(), 2, {}, () => Response.json({ choices: [] }));
  assert.match(samples[0].error, /no choices/);
  const fix = { name: "odd", hint: "Look.", when: (past) => past.absent.length };
  await assert.rejects(replayed(await simple(), 2, { fix }), {
    name: "HindcastError",
    message: /fix odd failed/,
  });
});

Deno.test("a request whose connection drops is never sent again uncounted", async () => {
  const answered = new WeakSet();
  await using server = await upstream((response) => {
    if (answered.has(response.socket)) return response.socket.destroy();
    answered.add(response.socket);
    response.end(JSON.stringify(completion(read)));
  });
  const options = { model: "local:scripted", baseUrl: server.url, samples: 4, concurrency: 1, save: false };
  const { calls } = await replay(await faultyRun(), 2, options);
  assert.deepEqual([calls, server.seen.length], [4, 4]);
});
