import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { EventStreamCodec } from "@smithy/eventstream-codec";
import * as fc from "fast-check";
import { requestAt } from "../../mod.ts";
import { RequestTails } from "../../lib/features/record/request_tails.ts";
import { BodyRedactor } from "../../lib/redact/body.ts";
import { credentialsOf } from "../../lib/redact/credentials.ts";
import { createRedactor, createSecretFinder } from "../../lib/redact/redact.ts";
import { secretsOfVariables } from "../../lib/redact/variables.ts";
import { Patcher } from "../../lib/store/run_file/patcher.ts";
import { restoreText } from "../../lib/store/run_file/restore.ts";
import { chatDelta, chatReply, chatRequest, DONE, event, post, proxied, SSE } from "./support.ts";

// Built from parts, so that no scanner takes this file for a leak.
const random = "Zq7Xw2Vb9Nm4Kj6Hg1Fd8Sa3Pl5Oi0UyTrEwQzXc";
const key = `sk-ant-api03-${random}`;
const pieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, "g"));

function assertAbsent(stored, secret) {
  for (const piece of pieces(secret, 7).slice(0, -1)) {
    assert.ok(!stored.includes(piece), `${piece} is stored`);
  }
}

Deno.test("each known shape is found whole, with its kind", () => {
  const dashes = "-----";
  const examples = [
    ["anthropic-key", key],
    ["openai-key", `sk-proj-${random}`],
    ["api-key", `sk-${random}`],
    ["google-key", `AIza${random.slice(0, 35)}`],
    ["aws-key-id", `AKIA${random.slice(0, 16).toUpperCase()}`],
    ["aws-secret", random, "aws_secret_access_key = "],
    ["github-token", `ghp_${random}`],
    ["slack-token", `xoxb-1234-${random}`],
    ["stripe-key", `sk_live_${random}`],
    ["groq-key", `gsk_${random}`],
    ["huggingface-token", `hf_${random}`],
    ["jwt", `eyJ${random}.eyJ${random}.${random}`],
    ["bearer-token", random, "Authorization: Bearer "],
    ["url-password", "hunter2!", "postgres://app:", "@db/main"],
    [
      "private-key",
      `${dashes}BEGIN RSA PRIVATE KEY${dashes}\n${random}\nAb==\n${dashes}END RSA PRIVATE KEY${dashes}`,
    ],
    ["private-key", `${dashes}BEGIN PRIVATE KEY${dashes}\\n${random}\\n${random}`],
  ];
  for (const [kind, secret, before = "", after = ""] of examples) {
    for (const opening of ["", "KEY=", "line\\n", "\n-", "\x1b[32m", "q=%22"]) {
      const text = `${opening}${before}${secret}${after} and more`;
      const found = createSecretFinder()(text).map(({ kind, start, end }) => [kind, text.slice(start, end)]);
      assert.deepEqual(found, [[kind, secret]], text);
    }
  }
});

Deno.test("ordinary text is left alone, and so is a placeholder", () => {
  const ordinary = [
    "the task-specific-instructions-for-this-run use sk-fading-circle-animation",
    "commit 3f9a1c0b77de4e5f8a9b0c1d2e3f4a5b6c7d8e9f, id 123e4567-e89b-12d3-a456-426614174000",
    "postgres://user:password@localhost:5432/db http://localhost:8080/a@b ssh://git@host",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE, hf_hub_download(), npm_config_registry",
    "if line == '-----BEGIN PRIVATE KEY-----': parse()",
    createRedactor()(`${key} redis://:${random}@host`),
  ];
  for (const text of ordinary) assert.equal(createRedactor({ secrets: ["4096"] })(text), text);
});

Deno.test("secret values come from secret-looking variables and from .env, and settings do not", () => {
  const environment = {
    MY_API_KEY: "a".repeat(16),
    MAX_TOKENS: "4096",
    PWD: "/home/someone/project",
    LANG: "b".repeat(20),
  };
  const dotenv = {
    ACME: "c".repeat(16),
    MODEL: "claude-sonnet-4-5-20250929",
    OPENAI_BASE_URL: "https://gateway.example.com/v1",
    DATABASE: `postgres://app:${"d".repeat(16)}@db/main`,
    GREETING: "You are a helpful assistant.",
  };
  assert.deepEqual(
    secretsOfVariables(environment, dotenv),
    ["a", "c", "d"].map((letter) => letter.repeat(16)),
  );
});

Deno.test("a secret may look like a path, be a URL, or be part of a URL or a header", () => {
  const hook = `https://chat.example.com/hooks/${random}`;
  const cases = [
    ["SIGNING_KEY", `/ab/${random}`, [`/ab/${random}`]],
    ["ALERT_WEBHOOK_URL", hook, [hook]],
    ["HOOK_SECRET", hook, [hook]],
    ["SENTRY_DSN", `https://${random}@errors.example.com/1`, [random]],
    ["SEARCH_URL", `https://example.com/?lang=en&api_key=${random}`, [random]],
    ["TOKEN_URL", "https://example.com/oauth/token", []],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/Users/Someone/keys/app-1.json", []],
    ["OPENAI_MODEL_FAST", "gpt-4o-mini-2024-07-18", []],
    ["EMBEDDINGS", "text-embedding-3-small", []],
  ];
  for (const [name, value, secrets] of cases) {
    assert.deepEqual(secretsOfVariables({}, { [name]: value }), secrets, name);
  }
  for (
    const headers of [{ cookie: `a=b; sid=${random}` }, { authorization: `Basic ${btoa(`u:${random}`)}` }]
  ) {
    assert.ok(credentialsOf("/", headers).includes(random));
  }
});

Deno.test("a value is found however JSON or a URL spells it, and the JSON stays valid", async () => {
  const value = fc.string({ unit: fc.constantFrom(...`ab7"\\/é+ }\n`), minLength: 14 }).map((text) =>
    `Q${text}Z`
  );
  await fc.assert(
    fc.property(value, (secret) => {
      const redact = createRedactor({ secrets: [secret] });
      const once = JSON.stringify(`<${secret}>`);
      for (
        const json of [
          once,
          once.replaceAll("é", "\\u00e9"),
          JSON.stringify(`<${encodeURIComponent(secret)}>`),
        ]
      ) {
        assert.equal(JSON.parse(redact(json)), "<[REDACTED:secret]>");
      }
      assert.equal(JSON.parse(JSON.parse(redact(JSON.stringify(once)))), "<[REDACTED:secret]>");
    }),
    { seed: 1 },
  );
  assert.equal(
    createRedactor()(key.replace("s", "\\u0073").replace("-", "\\u002d")),
    "[REDACTED:anthropic-key]",
  );
});

Deno.test("searching only what is new in a request finds what searching all of it would", async () => {
  const text = fc.array(fc.constantFrom(key, "pin=12", '"}', "}", " ", "\\", "é😀".repeat(20)), {
    maxLength: 4,
  });
  const edits = fc.array(fc.tuple(fc.nat(6), text.map((parts) => parts.join(""))));
  await fc.assert(
    fc.property(edits, (edits) => {
      const { json } = new BodyRedactor({ patterns: ["pin=\\S+"] });
      const [tails, patcher, patches, messages] = [new RequestTails(), new Patcher(), [], []];
      for (const [index, content] of edits) {
        messages[Math.min(index, messages.length)] = { content };
        const body = JSON.stringify({ messages });
        const bytes = Buffer.from(body);
        const { text, kept } = tails.next([bytes.subarray(0, index * 40), bytes.subarray(index * 40)], json);
        patches.push(patcher.patch(patches.length, text, kept));
        const restored = restoreText(patches.at(-1), (base) => patches[base]);
        assert.deepEqual(JSON.parse(restored), JSON.parse(json(body)));
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("no key in a query, a header, a body or an error reaches the disk, and the traffic keeps them", async () => {
  const [inHeader, inQuery, inVariable, inDotenv, inCookie] = ["h", "q", "v", "d", "c"].map((l) =>
    `${l}-`.repeat(10) + l
  );
  const said = [key, inHeader, inQuery, inVariable, inDotenv, "TICKET-1234"].join(" ");
  const error = JSON.stringify({ error: { message: `Incorrect key: ${said}` } });
  await using rig = await proxied(
    (response) =>
      response.writeHead(401, { "set-cookie": inCookie, "content-encoding": "gzip" }).end(gzipSync(error)),
    {
      env: { SERVICE_TOKEN: inVariable },
      files: { ".env": `ACME=${inDotenv}\r\n`, ".hindcast/config.yaml": "secretPatterns: ['TICKET-\\S+']" },
    },
  );
  const headers = { authorization: `Bearer ${inHeader}`, "x-api-key": "short-key", "x-note": key };
  await post(`${rig.chat}?alt=sse&key=${inQuery}&api-version=1`, chatRequest(said), { headers });

  const [{ url, body, headers: sent }] = rig.model.seen;
  assert.deepEqual([url.includes(inQuery), String(body), sent["x-api-key"]], [
    true,
    chatRequest(said),
    "short-key",
  ]);
  const stored = await rig.stored();
  for (const secret of [...said.split(" "), inCookie, "short-key"]) {
    assert.ok(!stored.includes(secret), secret);
  }
  const [run] = await rig.runs();
  assert.match(requestAt(run, 1).url, /\?alt=sse&key=\[REDACTED:credential\]&api-version=1$/);
  assert.match(run.steps[0].text, /^(\[REDACTED:[a-z-]+\] ?){6}$/);
});

const codec = new EventStreamCodec((bytes) => Buffer.from(bytes).toString(), (text) => Buffer.from(text));
const frame = (type, payload) =>
  codec.encode({
    headers: { ":event-type": { type: "string", value: type } },
    body: Buffer.from(JSON.stringify(payload)),
  });
const streams = {
  "/v1/chat/completions": (texts) =>
    texts.map((content) =>
      chatDelta({ content }) + event({ choices: [{ index: 1, delta: { content: " x " } }] })
    ).join("") + DONE,
  "/v1/messages": (texts) =>
    event({ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } }) +
    texts.map((text) => event({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } }))
      .join(""),
  "/api/chat": (texts) =>
    texts.map((content) => `${JSON.stringify({ message: { content }, done: false })}\n`).join(""),
  "/v1beta/models/m:streamGenerateContent": (texts) =>
    JSON.stringify(texts.map((text) => ({ candidates: [{ content: { parts: [{ text }] } }] })), null, 2),
  "/v1/models/m:streamGenerateContent": (texts) =>
    JSON.stringify(texts.map((text) => ({ candidates: [{ content: { parts: [{ text }] } }] }))),
  "/model/m/converse-stream": (texts) =>
    Buffer.concat(texts.map((text) => frame("contentBlockDelta", { contentBlockIndex: 0, delta: { text } }))),
};
for (const [path, stream] of Object.entries(streams)) {
  Deno.test(`a key that is streamed in pieces from ${path} is not stored`, async () => {
    const sent = Buffer.from(stream(pieces(`Use ${key} now.`, 13)));
    await using rig = await proxied((response) => response.end(sent));
    assert.deepEqual((await post(rig.root + path, chatRequest("Hi", { contents: [] }))).bytes, sent);
    assertAbsent(await rig.stored(), random);
    assert.equal((await rig.replies())[0].text, "Use [REDACTED:anthropic-key] now.");
  });
}

Deno.test("a key that is streamed in a tool call's arguments is not stored", async () => {
  const deltas = pieces(JSON.stringify({ command: `login\n${key}` }), 9).map((text, index) =>
    chatDelta({
      tool_calls: [{ index: 0, ...(!index && { id: "a", type: "function" }), function: { arguments: text } }],
    })
  );
  await using rig = await proxied((response) => response.writeHead(200, SSE).end(deltas.join("") + DONE));
  await post(rig.chat);
  assert.deepEqual((await rig.replies())[0].toolCalls[0].input, {
    command: "login\n[REDACTED:anthropic-key]",
  });
});

Deno.test("signatures, encrypted content and tool ids are left alone, even where they look like keys", async () => {
  const body = chatRequest("Hi", {
    opaque: [
      { signature: `Eq/AIza${random}+${random}` },
      { encrypted_content: `gAAAA--sk-${random}` },
      { thoughtSignature: `AKIA${"A".repeat(16)}/x` },
      { id: `toolu_01${random}`, call_id: `call_${random}` },
      { url: `data:image/png;base64,iVBOR/AIza${random}` },
    ],
  });
  await using rig = await proxied((response) => response.end(chatReply()));
  await post(rig.chat, body);
  assert.equal(requestAt((await rig.runs())[0], 1).body, body);
});

Deno.test("a key is not left spelled out in a reply's log-probabilities", async () => {
  const content = pieces(key, 13).map((token) => ({ token, logprob: -0.1, bytes: [...Buffer.from(token)] }));
  const choices = [{ message: { role: "assistant", content: key }, logprobs: { content } }];
  await using rig = await proxied((response) => response.end(JSON.stringify({ choices })));
  await post(rig.chat);
  const stored = await rig.stored();
  assertAbsent(stored, random);
  assert.ok(!stored.includes(content[1].bytes.join()));
  assert.equal((await rig.replies())[0].text, "[REDACTED:anthropic-key]");
});

Deno.test("redacting any stream of JSON events leaves each event valid, and text with no secret as it was", async () => {
  const text = fc.array(fc.constantFrom("sk-", "ant-", random, "\\", '"', "\n", "%2F", "é", " ", "pin=", "1"))
    .map((parts) => parts.join(""));
  const { body } = new BodyRedactor({ patterns: ["pin=\\S+"] });
  await fc.assert(
    fc.property(fc.array(text), (texts) => {
      const stream = texts.map((content) => `${JSON.stringify({ content })}\n`).join("");
      const said = body(stream).split("\n").slice(0, -1).map((line) => JSON.parse(line).content).join("");
      assert.doesNotMatch(said, /pin=\S/);
      if (!/sk-|pin=/.test(texts.join(""))) assert.equal(body(stream), stream);
    }),
    { seed: 1, numRuns: 500 },
  );
});
