import assert from "node:assert/strict";
import * as fc from "fast-check";
import { RequestParser } from "../../lib/features/record/live/request_parser.ts";
import { CHAT_URL, tool, user } from "../wire/support.ts";

Deno.test("a request parses as its whole text would, whatever came before it", async () => {
  const message = fc.oneof(
    fc.string({ size: "medium", unit: "grapheme" }).map(user),
    fc.constant(user("Same ".repeat(20))),
  );
  const edit = fc.tuple(fc.nat(6), fc.nat(2), fc.array(message, { maxLength: 3 }), fc.boolean());
  const property = fc.property(fc.array(edit, { size: "medium" }), (edits) => {
    const parser = new RequestParser();
    const messages = [user("First")];
    for (const [at, removed, added, isCut] of edits) {
      messages.splice(at + 1, removed, ...added);
      const text = JSON.stringify({ messages, tools: [tool("search"), tool("fetch")] });
      if (isCut) assert.equal(parser.parse(CHAT_URL, text.slice(0, -9)), undefined);
      assert.deepEqual(parser.parse(CHAT_URL, text).body, JSON.parse(text));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

Deno.test("a number that has grown is read whole, wherever the shared text ends", () => {
  for (let length = 0; length < 200; length++) {
    const parser = new RequestParser();
    for (const seed of [1, 12, 1234567890123]) {
      const body = { messages: [user("x".repeat(length))], seed, stream: seed > 1 };
      assert.deepEqual(parser.parse(CHAT_URL, JSON.stringify(body)).body, body);
    }
  }
});
