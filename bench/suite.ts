// What `eval` adds to each try, and a suite on a slow scripted model beside promptfoo at the same concurrency.
// HINDCAST_BENCH_PROMPTFOO names promptfoo's command. The agent is curl, so that its own start hides nothing.

import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { runSuite } from "../mod.ts";
import { cliCommand, printTable, timeCall, timeCommand } from "./measure.ts";

const [TASKS, REPEAT, CONCURRENCY, DELAY_MS] = [12, 10, 4, 500];
const TRIES = 100;
const promptfoo = Deno.env.get("HINDCAST_BENCH_PROMPTFOO");

const cwd = Deno.makeTempDirSync();
Deno.mkdirSync(join(cwd, ".git"));
const write = (name: string, text: string) => Deno.writeTextFileSync(join(cwd, name), text);

let [delay, calls] = [0, 0];
await using model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
  await request.text();
  calls++;
  if (delay) await sleep(delay);
  const choices = [{ index: 0, message: { role: "assistant", content: "Paris" }, finish_reason: "stop" }];
  return Response.json({ model: "gpt-4o-mini", choices, usage: { prompt_tokens: 9, completion_tokens: 1 } });
});
const env = { OPENAI_BASE_URL: `http://127.0.0.1:${model.addr.port}/v1`, OPENAI_API_KEY: "none" };

write(
  "agent.sh",
  `exec curl -s --noproxy '*' "$OPENAI_BASE_URL/chat/completions" -H 'content-type: application/json' \\
    -d '{"model":"gpt-4o-mini","messages":[{"role":"user","content":"What is the capital of France?"}]}'`,
);
const command = ["sh", "agent.sh"];

/** Milliseconds for each try: on the clock, and of this process's CPU, which a busy machine disturbs less. */
async function perTry(work: () => Promise<void>): Promise<{ wall: number; cpu: number }> {
  const before = process.cpuUsage();
  const wall = await timeCall(work, 3);
  const { user, system } = process.cpuUsage(before);
  return { wall: wall / TRIES, cpu: (user + system) / 1000 / 3 / TRIES };
}

async function overhead(): Promise<void> {
  const rows = [];
  for (
    const [name, check] of [["a simple check", { contains: "Paris" }], [
      "a command as its check",
      "true",
    ]] as const
  ) {
    const bare = await perTry(async () => {
      for (let done = 0; done < TRIES; done++) {
        await new Deno.Command("sh", { args: ["agent.sh"], cwd, env }).output();
        if (typeof check === "string") await new Deno.Command("sh", { args: ["-c", check] }).output();
      }
    });
    const ours = await perTry(async () => {
      const { grid } = await runSuite({ command, check, tasks: ["Paris?"], repeat: TRIES, concurrency: 1 }, {
        cwd,
        env,
      });
      if (grid.variants[0].passed !== TRIES) throw new Error("A try failed.");
    });
    rows.push([name, bare.wall, ours.wall, ours.wall - bare.wall, ours.cpu - bare.cpu]);
  }
  printTable(`A try of one call, over ${TRIES} in a row`, [
    "with",
    "bare, ms",
    "in a suite, ms",
    "overhead, ms",
    "its CPU, ms",
  ], rows);
}

async function sideBySide(): Promise<void> {
  delay = DELAY_MS;
  const tasks = Array.from({ length: TASKS }, (_, at) => `Question ${at}`);
  write("suite.yaml", JSON.stringify({ command, tasks, check: { contains: "Paris" } }));
  write(
    "promptfooconfig.json",
    JSON.stringify({
      prompts: ["{{input}}"],
      providers: ["exec: sh agent.sh"],
      tests: tasks.map((input) => ({ vars: { input }, assert: [{ type: "contains", value: "Paris" }] })),
    }),
  );
  const offline = {
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_CONFIG_DIR: join(cwd, "peer"),
  };
  const commands = {
    Hindcast: [...cliCommand, "eval", "--fail", "--repeat", `${REPEAT}`, "--concurrency", `${CONCURRENCY}`],
    promptfoo: promptfoo &&
      [promptfoo, "eval", "--no-cache", "--repeat", `${REPEAT}`, "-j", `${CONCURRENCY}`],
  };
  const rows = [];
  for (const [name, words] of Object.entries(commands)) {
    if (!words) continue;
    calls = 0;
    const { ms, cpu, mb } = await timeCommand(words, { cwd, env: { ...env, ...offline }, repeats: 3 });
    rows.push([name, calls / 3, ms / 1000, cpu / 1000, mb]);
  }
  const least = TASKS * REPEAT * DELAY_MS / CONCURRENCY / 1000;
  printTable(
    `${TASKS} tasks, ${REPEAT} repeats, ${CONCURRENCY} at once, on a model that takes ${least} s of it`,
    ["tool", "calls", "wall, s", "CPU, s", "MB"],
    rows,
  );
}

await overhead();
await sideBySide();
Deno.removeSync(cwd, { recursive: true });
