import assert from "node:assert/strict";
import { shiftsIn } from "../../lib/features/trends/shifts.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { toHtml, trends } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { apology, otlpRequest, traceSpans } from "./support.ts";

const series = (random, ...parts) =>
  parts.flatMap(([length, rate]) => Array.from({ length }, () => Number(random() < rate)));

Deno.test("steady series have few shifts, and a step or a short incident is found where it is", () => {
  const random = seededRandom(5);
  const steady = Array.from(
    { length: 300 },
    (_, at) => shiftsIn(series(random, [1000, [0.01, 0.1, 0.5][at % 3]])),
  );
  assert.ok(steady.filter(({ length }) => length).length <= 4);
  for (
    const [parts, places] of [[[[600, 0.02], [400, 0.2]], [600]], [[[2000, 0.02], [40, 0.5], [2000, 0.02]], [
      2000,
      2040,
    ]]]
  ) {
    const found = Array.from({ length: 40 }, () => shiftsIn(series(random, ...parts)));
    const isRight = (cuts) =>
      cuts.length === places.length && cuts.every((cut, at) => Math.abs(cut - places[at]) < 40);
    assert.ok(found.filter(isRight).length >= 35, JSON.stringify(found));
  }
  assert.deepEqual([[], [1], [0, 0], [1, 1]].flatMap(shiftsIn), []);
});

Deno.test("a shift in loaded logs says that the prompt and the tools changed, and not the clock in the prompt", async () => {
  const tool = (name) => ({ type: "function", function: { name } });
  const runs = Array.from({ length: 300 }, (_, at) => ({
    messages: [
      {
        role: "system",
        content: `It is 2026-01-${10 + at % 9} 10:${10 + at % 47}. Refund up to $${at < 200 ? 50 : 500}.`,
      },
      { role: "user", content: `Order ${at}` },
      { role: "assistant", content: at >= 100 && at < 140 ? "Sorry." : "Done." },
    ],
    tools: (at < 200 ? ["find"] : ["find", "refund"]).map(tool),
    metadata: { region: at % 2 ? "eu" : "us" },
    outcome: { success: at < 200 ? at % 40 > 0 : at % 2 === 1 },
  }));
  const result = await trends(runs, { motifs: apology, by: "region" });
  const [failures, motif] = result.measures;
  const [{ at, after, changes, slices }, ...others] = failures.shifts;
  assert.deepEqual([result.axis, at, after, others], ["order", 200, 0.5, []]);
  assert.deepEqual(changes.map(({ aspect }) => aspect), ["prompt", "tools"]);
  assert.deepEqual(slices, [{ name: "region", value: "us", runs: 50, hits: 50, restRate: 0 }]);
  assert.deepEqual(failures.groups.map(({ value, points }) => [value, points.at(-1).value]), [["us", 1], [
    "eu",
    0,
  ]]);
  assert.deepEqual(motif.shifts.map(({ at }) => at), [100, 140]);
  assert.deepEqual(motif.shifts[0].changes, []);
  assert.match(await toHtml(result), /the tools \(refund added\)/);
});

Deno.test("an edit is seen in a prompt that holds each user's details, and those details are no edit", async () => {
  for (
    const [old, edited] of [["Ask first.", "Be quick."], ["", "Be quick."], ["Ask first.", ""], ["", ""]]
  ) {
    const runs = Array.from({ length: 300 }, (_, at) => ({
      messages: [
        {
          role: "system",
          content: `You renew loans. The member is M${at}.\nBranch ${at % 7}. ${at < 200 ? old : edited}`,
        },
        { role: "user", content: "Renew my book" },
      ],
      outcome: { success: at < 200 },
    }));
    const result = await trends(runs, { motifs: apology });
    const [{ changes, first }] = result.measures[0].shifts;
    assert.deepEqual(
      changes.map(({ aspect, share }) => [aspect, share]),
      old === edited ? [] : [["prompt", 1]],
    );
    for (const { after } of changes) assert.deepEqual(after, first);
  }
});

Deno.test("a version that is a commit's hash is named by its start", async () => {
  const runs = Array.from({ length: 60 }, (_, at) => ({
    messages: [{ role: "user", content: "Hi" }],
    metadata: { version: (at < 40 ? "a1" : "b2").repeat(20) },
    outcome: { success: at < 40 },
  }));
  assert.match(await toHtml(await trends(runs, { motifs: apology })), /version \(a1a1a1a1 → b2b2b2b2\)/);
});

Deno.test("a page without text names no motif or value that may quote a run", async () => {
  const runs = Array.from({ length: 80 }, (_, at) => ({
    messages: [{ role: "assistant", content: at < 40 ? "Done." : "Sorry." }],
    metadata: { topic: at % 2 ? "private-a" : "private-b", version: at < 40 ? "1" : "private-c" },
  }));
  const motifs = { name: "private-words", description: "d", detect: ({ text }) => text === "Sorry." };
  const result = await trends(runs, { motifs, by: "topic" });
  assert.match(await toHtml(result), /Runs with private-words/);
  assert.doesNotMatch(await toHtml(result, { text: false }), /private/);
});

Deno.test("the command follows traces by their times, and marks a rise in latency with its model", async () => {
  const spans = Array.from(
    { length: 120 },
    (_, at) =>
      traceSpans(at * 60, { model: at < 80 ? "quick" : "slow" }).map((span) => ({
        ...span,
        endTimeUnixNano: String(
          BigInt(span.startTimeUnixNano) + BigInt((at < 80 ? 500 : 2000) + at % 7) * 1_000_000n,
        ),
      })),
  );
  using folder = tempFolder({ "traces.json": otlpRequest(spans.reverse().flat()) });
  const { stdout } = await hindcast(["trends", "traces.json", "--every", "10m"], {
    cwd: folder.path,
    env: { TZ: "UTC" },
  });
  assert.match(
    stdout,
    /model call rose from 503ms to 2s at 2026-01-02 10:20\. Changed then: the model \(quick → slow\)/,
  );
});
