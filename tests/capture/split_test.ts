import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { chatReply, chatRequest, post, proxied } from "./support.ts";

const userTexts = (run) => run.steps.filter(({ role }) => role === "user").map(({ text }) => text).join(" ");

Deno.test("headers split one process's calls into runs, each with its task", async () => {
  await using rig = await proxied(undefined, { task: "default" });
  const calls = [
    ["a1", { "X-Hindcast-Run": "a", "X-Hindcast-Task": "login" }],
    ["b1", { "X-Hindcast-Run": "b", "X-Hindcast-Task": "login" }],
    ["a2", { "X-Hindcast-Run": "a" }],
    ["c1", { "X-Hindcast-Task": "search" }],
    ["d1", { "X-Hindcast-Run": "../../d" }],
    ["e1", {}],
    ["f1", { "X-Hindcast-Run": "f" }],
    ["f2", { "X-Hindcast-Run": "f", "X-Hindcast-Task": "late" }],
  ];
  for (const [content, headers] of calls) await post(rig.chat, chatRequest(content), { headers });
  assert.deepEqual((await rig.runs()).map((run) => [userTexts(run), run.taskId]), [
    ["a1 a2", "login"],
    ["b1", "login"],
    ["c1", "search"],
    ["d1", "default"],
    ["e1", "default"],
    ["f1 f2", "late"],
  ]);
  assert.ok(rig.model.seen.every(({ rawHeaders }) => !/hindcast/i.test(rawHeaders.join())));
});

Deno.test("a run has the name and the metadata that its headers give, without their secrets", async () => {
  await using rig = await proxied();
  const login = "a-key-of-the-gateway";
  const send = (meta) =>
    post(rig.chat, chatRequest(), {
      headers: { "X-Hindcast-Run": "ticket-42", "X-Hindcast-Meta": meta, Authorization: `Bearer ${login}` },
    });
  await send("variant=a, user = Zo%C3%AB%2C%20QA ;property,junk,=1,rate=5%,sum=a=b+c");
  await send(`variant=b,api_key=hunter2,note=with ${login},__proto__=x`);
  await post(rig.chat, chatRequest());
  const [named, plain] = await rig.runs();
  assert.equal(named.name, "ticket-42");
  assert.deepEqual(named.metadata, {
    variant: "b",
    user: "Zoë, QA",
    rate: "5%",
    sum: "a=b+c",
    api_key: "[REDACTED:credential]",
    note: "with [REDACTED:secret]",
    ["__proto__"]: "x",
  });
  assert.deepEqual([plain.name, plain.metadata], [undefined, undefined]);
  assert.doesNotMatch(
    gunzipSync(Deno.readFileSync(named.source)).toString(),
    /hunter2|gateway|hindcast-meta/,
  );
  assert.ok(rig.model.seen.every(({ rawHeaders }) => !/hindcast/i.test(rawHeaders.join())));
});

Deno.test("splitting by trace follows the trace id, and passes the header on", async () => {
  await using rig = await proxied(undefined, { split: "trace" });
  for (const [trace, span] of ["a1", "b2", "a3"]) {
    const headers = { traceparent: `00-${trace.repeat(32)}-${span.repeat(16)}-01` };
    await post(rig.chat, chatRequest(trace + span), { headers });
  }
  assert.deepEqual((await rig.runs()).map(userTexts), ["a1 a3", "b2"]);
  assert.ok(rig.model.seen[0].headers.traceparent);
});

Deno.test("splitting by thread keeps interleaved conversations apart, even with equal replies and retries", async () => {
  await using rig = await proxied(
    (response) => response.writeHead(rig.model.seen.length === 1 ? 500 : 200).end(chatReply("Done.")),
    { split: "thread" },
  );
  const histories = { a: [], b: [] };
  await post(rig.chat, JSON.stringify({ messages: [{ role: "user", content: "a" }] }));
  for (
    const [name, content] of [["a", "a"], ["b", "b"], ["a", "go"], ["b", "go"], ["a", "a3"], ["b", "b3"]]
  ) {
    histories[name].push({ role: "user", content });
    await post(rig.chat, JSON.stringify({ messages: histories[name] }));
    histories[name].push({ role: "assistant", content: "Done." });
  }
  assert.deepEqual((await rig.runs()).map(userTexts), ["a go a3", "b go b3"]);
});

Deno.test("splitting by thread follows previous_response_id", async () => {
  await using rig = await proxied(
    (response) =>
      response.end(JSON.stringify({ id: `resp_${rig.model.seen.length}`, object: "response", output: [] })),
    { split: "thread" },
  );
  for (const [input, previous_response_id] of [["a1"], ["b1"], ["a2", "resp_1"]]) {
    await post(`${rig.root}/v1/responses`, JSON.stringify({ input, previous_response_id }));
  }
  assert.deepEqual((await rig.runs()).map(userTexts), ["a1 a2", "b1"]);
});
