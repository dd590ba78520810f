// Real requests of every dialect, sent through the proxy to a loopback server that gives their real replies.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Player } from "../../lib/features/record/live/playback/player.ts";
import { recordedCallsOf } from "../../lib/features/record/live/playback/recorded_calls.ts";
import { Volatile } from "../../lib/features/record/live/playback/volatile.ts";
import { parseRequest } from "../../lib/wire/request.ts";
import { post, proxied } from "../capture/support.ts";
import { testNeeding } from "../support/needs.ts";
import { recordings } from "../wire/support.ts";

const HINT = "Mind the gap.";

async function relayed(exchanges, options) {
  const replies = exchanges.values();
  await using at = await proxied((response) => {
    const { status, reply } = replies.next().value;
    response.writeHead(status).end(reply);
  }, options);
  const urls = exchanges.map(({ url }) => url.replace(/^\w+:\/\/[^/]+/, ""));
  for (const [index, { body }] of exchanges.entries()) await post(at.root + urls[index], body);
  const [run] = await at.runs();
  return {
    run,
    seen: at.model.seen.map(({ url, body }) => ({ url, body: body.toString() })),
    notes: at.notes,
  };
}

const itemsOf = (sent) => {
  const { dialect, body } = parseRequest(sent);
  return dialect.items(body);
};
const withoutMarkers = (items) =>
  JSON.stringify(items, (key, value) => key === "cache_control" ? undefined : value);
const extendsIt = (later, earlier) =>
  withoutMarkers(later.slice(0, earlier.length)) === withoutMarkers(earlier);
const outline = ({ steps }) =>
  steps.filter(({ injected }) => !injected).map((
    { thread, role, text, name },
  ) => [thread, role, text, name]);

testNeeding(
  "shared",
  "hints keep every real conversation's pairing, prefix and threads, and it plays back",
  async () => {
    const dialects = new Set();
    let prefixes = 0;
    for (const { name, exchanges } of recordings()) {
      const plain = await relayed(exchanges);
      const hinted = await relayed(exchanges, { hints: { name: "always", when: () => true, hint: HINT } });
      assert.deepEqual(outline(hinted.run), outline(plain.run), name);
      assert.doesNotMatch(hinted.notes.join(), /failed/, name);
      for (const [index, sent] of hinted.seen.entries()) {
        const request = parseRequest(sent);
        if (!request) continue;
        dialects.add(request.dialect.name);
        const messages = itemsOf(sent).flatMap(request.dialect.readItem);
        assert.ok(messages.findLast(({ role }) => role !== "assistant").text.endsWith(HINT), name);
        assert.ok(messages.every(({ text }, at) => text !== HINT || messages[at + 1]?.role !== "tool"), name);
        const [before, now] = [plain.seen[index - 1], plain.seen[index]];
        if (!before || !parseRequest(before) || itemsOf(now).length <= itemsOf(before).length) continue;
        if (!extendsIt(itemsOf(now), itemsOf(before)) || hinted.run.threads.length > 1) continue;
        assert.ok(
          extendsIt(itemsOf(sent), itemsOf(hinted.seen[index - 1])),
          `${name}: the prefix of call ${index}`,
        );
        prefixes++;
      }
      const recording = {
        run: hinted.run,
        recordedCalls: recordedCallsOf(hinted.run),
        volatile: new Volatile((text) => text),
        redact: String,
      };
      const player = new Player(recording, assert.fail);
      for (const { url, body, reply } of exchanges) {
        const { answer } = player.replyTo({ method: "POST", url, body: () => Buffer.from(body) });
        if (!answer.body.includes("[REDACTED:")) {
          assert.deepEqual(
            Buffer.from(answer.body),
            Buffer.from(reply),
            name,
          );
        }
      }
    }
    assert.ok(dialects.size >= 5 && prefixes > 20, `${[...dialects]}; ${prefixes} prefixes`);
  },
);
