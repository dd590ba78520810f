// What goes wrong in proxies, on the wire.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { requestAt } from "../../mod.ts";
import {
  bytesOf,
  chatDelta,
  chatReply,
  chatRequest,
  DONE,
  event,
  open,
  parseRunFile,
  post,
  proxied,
  SSE,
  until,
} from "./support.ts";

Deno.test("a request and its reply pass unchanged, without Hindcast's own headers", async () => {
  await using rig = await proxied((response) => {
    response.sendDate = false;
    response.writeHead(201, "Made", ["X-Twice", "1", "X-Twice", "2", "Content-Length", "2"]).end("{}");
  });
  const body = `{ "seed": 12345678901234567890,\n "messages": [{"role": "user", "content": "\\u00e9 é"}]}`;
  const headers = { "X-Mixed-Case": "a", Authorization: "Bearer k", "X-Hindcast-Agent": "planner" };
  const reply = await post(`${rig.chat}?b=%2F&a`, body, {
    headers: { ...headers, "X-Tensile-Agent": "other" },
  });

  const [seen] = rig.model.seen;
  assert.deepEqual([seen.url, seen.body.toString()], ["/v1/chat/completions?b=%2F&a", body]);
  const names = seen.rawHeaders.filter((_, index) => index % 2 === 0);
  assert.deepEqual(names, ["Host", "X-Mixed-Case", "Authorization", "Content-Length", "Connection"]);
  assert.deepEqual([reply.status, reply.text], [201, "{}"]);
  const { "x-hindcast-run": _id, ...relayed } = reply.headers;
  assert.deepEqual(relayed, { "x-twice": "1, 2", "content-length": "2", connection: "close" });
  const [run] = await rig.runs();
  assert.deepEqual(requestAt(run, 1), { url: `${rig.model.url}/v1/chat/completions?b=%2F&a`, body });
  assert.equal(run.threads[0].label, "planner");
});

Deno.test("a chunk that ends inside a UTF-8 character passes untouched, and is recorded whole", async () => {
  const stream = Buffer.from(chatDelta({ content: "日本語 😀" }) + DONE);
  const cut = stream.indexOf("😀") + 2;
  const firstRead = Promise.withResolvers();
  await using rig = await proxied(async (response) => {
    response.writeHead(200, SSE).write(stream.subarray(0, cut));
    await firstRead.promise;
    response.end(stream.subarray(cut));
  });
  const reply = await open(rig.chat);
  reply.once("data", firstRead.resolve);
  assert.deepEqual(await bytesOf(reply), stream);
  assert.equal((await rig.replies())[0].text, "日本語 😀");
});

const encoders = {
  gzip: zlib.gzipSync,
  deflate: zlib.deflateSync,
  br: zlib.brotliCompressSync,
  zstd: (text) => Buffer.concat([text.slice(0, 9), text.slice(9)].map((part) => zlib.zstdCompressSync(part))),
};
for (const [encoding, encode] of Object.entries(encoders)) {
  Deno.test(`a ${encoding} body passes as it is and is recorded as text, either way and on errors`, async () => {
    const bodies = [chatReply("Packed"), JSON.stringify({ error: { message: "Slow down" } })].map((b) =>
      encode(b)
    );
    await using rig = await proxied((response) => {
      const index = rig.model.seen.length - 1;
      const headers = { "content-encoding": encoding, "content-length": bodies[index].length };
      response.writeHead(index ? 429 : 200, headers).end(bodies[index]);
    });
    for (const [index, content] of ["one", "two"].entries()) {
      const sent = encode(chatRequest(content));
      const reply = await post(rig.chat, sent, { headers: { "content-encoding": encoding } });
      assert.deepEqual([reply.bytes, reply.headers["content-encoding"]], [bodies[index], encoding]);
      assert.deepEqual(rig.model.seen[index].body, sent);
    }
    const [run] = await rig.runs();
    assert.deepEqual(run.steps.map(({ text }) => text), ["one", "Packed", "two", ""]);
    assert.match(run.steps[3].error, /Slow down/);
  });
}

Deno.test("a reply that cannot be decoded still reaches the agent, and its record says so", async () => {
  const broken = Buffer.from([0x1f, 0x8b, 0xff, 0xfe, 1, 2, 3, 4, 5, 6, 7, 8]);
  await using rig = await proxied((response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(broken)
  );
  assert.deepEqual((await post(rig.chat)).bytes, broken);
  assert.match((await rig.replies())[0].error, /relayed but not stored/);
});

Deno.test("the head, and then one event, arrive while the upstream holds its socket", async () => {
  let held;
  await using rig = await proxied((response) => (held = response).writeHead(200, SSE).flushHeaders());
  const reply = await open(rig.chat);
  held.write(chatDelta({ content: "first" }));
  assert.equal(String((await once(reply, "data"))[0]), chatDelta({ content: "first" }));
  held.end(DONE);
  await once(reply, "end");
});

Deno.test("an upstream that is silent for longer than any timer of the proxy's is waited for", async () => {
  await using rig = await proxied(async (response, { body }) => {
    if (body.includes("slow")) await sleep(Number(Deno.env.get("HINDCAST_TEST_SILENCE_MS") ?? 5500));
    response.end(chatReply("Late"));
  });
  await untilKept(rig);
  assert.equal((await post(rig.chat, chatRequest("slow"))).text, chatReply("Late"));
});

/** Calls until the proxy has begun to keep its connection to the upstream. */
function untilKept({ chat, model: { seen } }) {
  return until(async () => (await post(chat), seen.at(-1).socket === seen.at(-2)?.socket));
}

Deno.test("a call after the upstream closed an idle connection succeeds", async () => {
  await using rig = await proxied();
  for (const close of ["end", "destroy", "resetAndDestroy"]) {
    await untilKept(rig);
    const calls = rig.model.seen.length;
    for (const { socket } of rig.model.seen) if (!socket.destroyed) socket[close]();
    await until(() => rig.model.seen.every(({ socket }) => socket.destroyed));
    assert.deepEqual([(await post(rig.chat)).status, rig.model.seen.length], [200, calls + 1]);
  }
});

Deno.test("an upstream that closes after each reply, without saying so, fails no call", async () => {
  await using rig = await proxied((response, { socket }) =>
    response.end(chatReply(), () => socket.destroy())
  );
  for (let call = 0; call < 50; call++) assert.equal((await post(rig.chat)).status, 200);
});

Deno.test("a request that the upstream has read is never sent twice", async () => {
  const isLast = ({ body }) => body.includes("last");
  await using rig = await proxied((response, seen) =>
    isLast(seen) ? response.destroy() : response.end(chatReply())
  );
  await untilKept(rig);
  assert.equal((await post(rig.chat, chatRequest("last"))).status, 502);
  assert.equal(rig.model.seen.filter(isLast).length, 1);
  assert.match((await rig.replies()).at(-1).error, /No reply from/);
});

Deno.test("an upstream that is down gives a 502 that names it", async () => {
  await using rig = await proxied();
  await new Promise((resolve) => rig.model.server.close(resolve));
  const { status, text } = await post(rig.chat);
  assert.equal(status, 502);
  assert.ok(JSON.parse(text).error.message.includes(rig.model.url));
  const [run] = await rig.runs();
  assert.deepEqual([run.steps[1].call.status, requestAt(run, 1).body], [undefined, chatRequest()]);
});

Deno.test("when the agent hangs up, the upstream call is cancelled and the partial reply is kept", async () => {
  await using rig = await proxied((response) =>
    response.writeHead(200, SSE).write(chatDelta({ content: "Half" }))
  );
  const reply = await open(rig.chat);
  await once(reply, "data");
  reply.destroy();
  await until(() => rig.model.seen[0].socket.destroyed);
  const [{ text, error }] = await rig.replies();
  assert.equal(text, "Half");
  assert.match(error, /hung up/);
});

Deno.test("when the agent hangs up before any reply, the upstream call is cancelled", async () => {
  await using rig = await proxied(() => {});
  const abort = new AbortController();
  const calling = assert.rejects(open(rig.chat, chatRequest(), { signal: abort.signal }));
  await until(() => rig.model.seen.length);
  abort.abort();
  await Promise.all([calling, until(() => rig.model.seen[0].socket.destroyed)]);
  assert.match((await rig.replies())[0].error, /hung up/);
});

Deno.test("a stream that the upstream cuts is cut for the agent too, after all that came", async () => {
  const half = chatDelta({ content: "Half" });
  await using rig = await proxied((response) =>
    response.writeHead(200, SSE).write(half, () => response.destroy())
  );
  let received = "";
  const reply = (await open(rig.chat)).on("data", (chunk) => received += chunk);
  await assert.rejects(once(reply, "end"));
  assert.equal(received, half);
  assert.deepEqual((await rig.replies()).map(({ text, error }) => [text, error]), [
    ["Half", "The upstream cut its reply short."],
  ]);
});

Deno.test("a reply that comes before the request has ended leaves the request whole in the record", async () => {
  await using rig = await proxied();
  rig.model.server.removeAllListeners("request").on(
    "request",
    (_, response) => response.end(chatReply("Early")),
  );
  const keepAlive = new http.Agent({ keepAlive: true });
  const request = http.request(rig.chat, { method: "POST", agent: keepAlive });
  request.write(chatRequest().slice(0, 10));
  const [reply] = await once(request, "response");
  assert.equal(String(await bytesOf(reply)), chatReply("Early"));
  request.end(chatRequest().slice(10));
  await post(rig.chat, chatRequest("next"), { agent: keepAlive });
  keepAlive.destroy();
  const [run] = await rig.runs();
  assert.deepEqual([requestAt(run, 1).body, run.steps[1].text], [chatRequest(), "Early"]);
});

Deno.test("tool-call deltas with no index, or a new id at the same index, are separate calls", async () => {
  const call = (id, more) =>
    chatDelta({ tool_calls: [{ id, function: { name: "f", arguments: `{"id":"${id}"}` }, ...more }] });
  const stream = call("a") + call("b") + call("c", { index: 0 }) + call("d", { index: 0 }) + DONE;
  await using rig = await proxied((response) => response.writeHead(200, SSE).end(stream));
  await post(rig.chat);
  assert.deepEqual((await rig.replies())[0].toolCalls.map(({ input }) => input.id), ["a", "b", "c", "d"]);
});

Deno.test("a Responses stream that ends with no output is read from its item events", async () => {
  const item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "From items" }] };
  const stream = event({ type: "response.output_item.done", output_index: 0, item }) +
    event({ type: "response.completed", response: { id: "resp_1", status: "completed", output: [] } });
  await using rig = await proxied((response) => response.writeHead(200, SSE).end(stream));
  await post(`${rig.root}/v1/responses`, JSON.stringify({ input: "Hi" }));
  assert.equal((await rig.replies())[0].text, "From items");
});

Deno.test("traffic of an unknown API is relayed and kept, binary or empty", async () => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  await using rig = await proxied((response, { method, body }) =>
    response.writeHead(method === "DELETE" ? 204 : 200).end(body)
  );
  assert.deepEqual((await post(`${rig.root}/audio`, bytes, { method: "PUT" })).bytes, bytes);
  for (const method of ["GET", "HEAD", "DELETE"]) {
    assert.ok((await post(`${rig.root}/files`, "", { method })).status < 300);
  }
  const { entries, restore } = parseRunFile(await rig.stored());
  assert.deepEqual(
    entries.map(({ method, close }) => [method, close.error]),
    ["PUT", "GET", "HEAD", "DELETE"].map((m) => [m, undefined]),
  );
  assert.deepEqual([restore(0), entries[0].close.body].map((text) => Buffer.from(text, "latin1")), [
    bytes,
    bytes,
  ]);
});

Deno.test("a redirect within the upstream stays on the proxy", async () => {
  await using rig = await proxied((response, { url }) =>
    url === "/old" ? response.writeHead(307, { location: `${rig.model.url}/new` }).end() : response.end(url)
  );
  const reply = await fetch(`${rig.root}/old`);
  assert.deepEqual([reply.url, await reply.text()], [`${rig.root}/new`, "/new"]);
});

Deno.test("bytes that are not HTTP, and a request cut short, leave the proxy serving", async () => {
  await using rig = await proxied();
  const { port, pathname } = new URL(rig.chat);
  for (
    const bytes of [
      "\x16\x03\x01 not http\r\n\r\n",
      `POST ${pathname} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{`,
    ]
  ) {
    await once(net.connect(Number(port), "127.0.0.1").on("error", () => {}).resume().end(bytes), "close");
  }
  assert.equal((await post(rig.chat)).status, 200);
  assert.deepEqual((await rig.replies()).map(({ text, error }) => [text, Boolean(error)]), [["", true], [
    "Hello",
    false,
  ]]);
});

Deno.test("200 streams at once are neither lost nor mixed", async () => {
  const allOpen = Promise.withResolvers();
  await using rig = await proxied(async (response, { body }) => {
    const { content } = JSON.parse(body).messages[0];
    response.writeHead(200, SSE).write(chatDelta({ content }));
    if (rig.model.seen.length === 200) allOpen.resolve();
    await allOpen.promise;
    response.end(chatDelta({ content: " done" }) + DONE);
  });
  await Promise.all(Array.from({ length: 200 }, async (_, index) => {
    const { text } = await post(rig.chat, chatRequest(`call ${index}`));
    assert.equal(text, chatDelta({ content: `call ${index}` }) + chatDelta({ content: " done" }) + DONE);
  }));
  const [run] = await rig.runs();
  const replies = run.steps.filter((step) => step.call);
  assert.equal(new Set(replies.map(({ text }) => text)).size, 200);
  for (const { index, text } of replies) {
    assert.equal(requestAt(run, index).body, chatRequest(text.slice(0, -5)));
  }
});
