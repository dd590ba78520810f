import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import { requestAt } from "../../mod.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { post, proxied } from "../capture/support.ts";
import { testNeeding } from "../support/needs.ts";
import { recordings } from "./support.ts";

/** Writes a body in pieces of random size, and always cuts inside its first character of several bytes. */
async function writeInPieces(response, bytes, random) {
  const cuts = Array.from({ length: 24 }, () => Math.floor(random() * bytes.length));
  cuts.push(bytes.findIndex((byte) => byte >= 0xc0) + 1, bytes.length);
  let written = 0;
  for (const cut of cuts.sort((a, b) => a - b)) {
    await new Promise((resolve) => response.write(bytes.subarray(written, written = cut), resolve));
    await setImmediate();
  }
  response.end();
}

/** The expected values count tokens as each provider does. */
function normalUsage(folder, expected) {
  if (expected.input_tokens === null) return undefined;
  const cached = (expected.cache_read_tokens ?? 0) + (expected.cache_write_tokens ?? 0);
  return {
    input: expected.input_tokens + (["anthropic", "bedrock"].includes(folder) ? cached : 0),
    output: expected.output_tokens + (folder === "gemini" ? expected.reasoning_tokens ?? 0 : 0),
    cacheRead: expected.cache_read_tokens ?? undefined,
    cacheWrite: expected.cache_write_tokens ?? undefined,
    reasoning: expected.reasoning_tokens ?? undefined,
  };
}

function checkReply(folder, step, expected, reply) {
  const toolPrompts = Number(String(reply).match(/"toolUsePromptTokenCount": ?(\d+)/)?.[1] ?? 0);
  assert.deepEqual([step.call.status, Boolean(step.error), step.text], [
    expected.status,
    expected.error,
    expected.text,
  ]);
  assert.deepEqual(
    step.toolCalls,
    expected.tool_calls.map(({ id, name, arguments: input }, at) => ({
      id: id ?? step.toolCalls[at]?.id,
      name,
      input,
    })),
  );
  const { input, output, cacheRead, cacheWrite, reasoning } = step.usage ?? {};
  assert.deepEqual(
    // The expected counts leave out the prompts of the tools that Gemini ran.
    step.usage && { input: input - toolPrompts, output, cacheRead, cacheWrite, reasoning },
    normalUsage(folder, expected),
  );
}

testNeeding(
  "shared",
  "real traffic of every dialect passes through the proxy and reads as expected",
  async (test) => {
    const random = seededRandom(3);
    for (const { folder, name, exchanges, expected } of recordings()) {
      await test.step(name, async () => {
        const waiting = [...exchanges];
        await using setup = await proxied((response) => {
          const { status, replyHeaders, reply } = waiting.shift();
          return writeInPieces(response.writeHead(status, replyHeaders), Buffer.from(reply), random);
        });
        const paths = exchanges.map(({ url }) => url.slice(new URL(url).origin.length));
        for (const [index, { body, headers, reply }] of exchanges.entries()) {
          const { host: _host, ...sent } = headers;
          const answer = await post(setup.root + paths[index], body, { headers: sent });
          assert.ok(answer.bytes.equals(Buffer.from(reply)));
          assert.equal(setup.model.seen[index].body.toString(), body);
        }
        const [run] = await setup.runs();
        const replies = run.steps.filter((step) => step.call);
        const warnings = run.warnings.filter((warning) => !warning.includes("flex tier"));
        // One recorded reply states that it had no prompt.
        const due = name.endsWith("openai-responses/parallel-tools-retry.json")
          ? ["tokens and cost are too low: the log gives 0 input tokens for a reply"]
          : [];
        assert.deepEqual([replies.length, warnings], [exchanges.length, due]);
        replies.forEach((step, index) => {
          checkReply(folder, step, expected[index], exchanges[index].reply);
          assert.deepEqual(requestAt(run, step.index), {
            url: setup.model.url + paths[index],
            body: exchanges[index].body,
          });
        });
        const ids = new Set(run.steps.flatMap((step) => step.toolCalls.map(({ id }) => id)));
        for (const step of run.steps) if (step.role === "tool") assert.ok(ids.has(step.toolCallId));
      });
    }
  },
);
