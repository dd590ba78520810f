// Short conversations through `hindcast watch`, with scanning on: its memory, what it keeps, and what it adds to a
// call beside aimock. Usage: watch_conversations.ts [conversations]

import assert from "node:assert/strict";
import { query } from "../mod.ts";
import { startServer } from "./capture/server.ts";
import { cliCommand, median, printTable, quantile, root } from "./measure.ts";
import { eachOf, megabytesOf, tempProject } from "./watch/support.ts";

const CONVERSATIONS = Number(Deno.args[0] ?? 200_000);
const [STAGES, AT_ONCE, ROUNDS, TIMED] = [10, 8, 5, 200];
const SYSTEM = {
  role: "system",
  content: "You answer questions about orders. Be brief and exact. ".repeat(20),
};
const tools = [{ type: "function", function: { name: "find_order", parameters: { type: "object" } } }];

/** Two calls, whose milliseconds go to `times`. Every other conversation that has a run's id gets an outcome. */
async function converse(url: string, number: number, times: number[] = []): Promise<void> {
  const messages: object[] = [SYSTEM, { role: "user", content: `Where is order ${number}?` }];
  let run: string | null = null;
  for (let turn = 0; turn < 2; turn++) {
    const body = JSON.stringify({ model: "gpt-4o-mini", messages, tools });
    const start = performance.now();
    const reply = await fetch(`${url}/v1/chat/completions`, {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    const { message } = (await reply.json()).choices[0];
    times.push(performance.now() - start);
    run = reply.headers.get("x-hindcast-run");
    messages.push(message, {
      role: "tool",
      tool_call_id: message.tool_calls?.[0].id,
      content: `Order ${number} has shipped.`,
    });
  }
  if (!run || number % 2) return;
  const outcome = JSON.stringify({ run, success: number % 100 > 0 });
  assert.deepEqual(await (await fetch(`${url}/outcomes`, { method: "POST", body: outcome })).json(), {
    runs: [run],
  });
}

using project = tempProject();
using fixtures = tempProject();
await using model = await startServer([Deno.execPath(), "run", "-A", `${root}bench/watch/model.ts`], root);
const stages = [];
const times: Record<string, number[]> = { direct: [], "hindcast watch": [], aimock: [] };
let stopping;
{
  await using watch = await startServer([...cliCommand, "watch", "--port", "0"], project.cwd, {
    OPENAI_BASE_URL: `${model.url}/v1`,
  });
  const stage = Math.ceil(CONVERSATIONS / STAGES);
  for (let first = 0; first < CONVERSATIONS; first += stage) {
    const [start, last] = [performance.now(), Math.min(first + stage, CONVERSATIONS)];
    await eachOf(first, last, AT_ONCE, (number) => converse(watch.url, number));
    stages.push([last, (last - first) / (performance.now() - start) * 1000, megabytesOf(watch.pid)]);
    console.error(`${last} of ${CONVERSATIONS}, in ${Math.round(megabytesOf(watch.pid))} MB`);
  }

  // The watch has all those runs behind it, and closes and scans one for each new one. aimock starts empty.
  const npx = ["npx", "-y", "-p", "@copilotkit/aimock@1.44.0", "llmock"];
  const flags = ["--port", "0", "--record", "--fixtures", fixtures.cwd, "--provider-openai", model.url];
  await using aimock = await startServer([...npx, ...flags], fixtures.cwd);
  const urls = { direct: model.url, "hindcast watch": watch.url, aimock: aimock.url };
  for (let first = CONVERSATIONS; first < CONVERSATIONS + ROUNDS * TIMED; first += TIMED) {
    for (const [name, url] of Object.entries(urls)) {
      await eachOf(first, first + TIMED, 1, (number) => converse(url, number, times[name]));
    }
  }
  stopping = performance.now();
}
const stopSeconds = (performance.now() - stopping) / 1000;

printTable(`Conversations of two calls, ${AT_ONCE} at a time`, ["So far", "A second", "Memory, MB"], stages);
printTable(
  `One call at a time, over ${ROUNDS * TIMED} more conversations (the stop took ${stopSeconds.toFixed(1)} s)`,
  ["Through", "Median ms", "Added at p10", "Added at the median", "Added at p99"],
  Object.entries(times).map(([name, own]) => [
    name,
    median(own),
    ...[0.1, 0.5, 0.99].map((share) => quantile(own, share) - quantile(times.direct, share)),
  ]),
);
const total = CONVERSATIONS + ROUNDS * TIMED;
const sql =
  "select count(*) runs, count(distinct task) tasks, sum(steps = 5) whole, count(success) outcomes from runs";
const { rows } = await query("recorded:", sql, { cwd: project.cwd, timeLimit: 3_600_000 });
assert.deepEqual(rows, [{ runs: total, tasks: total, whole: total, outcomes: Math.ceil(total / 2) }]);
console.log(`\nAll ${total} conversations are stored whole, each as one run, with every outcome.`);
