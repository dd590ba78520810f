import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { shared } from "../measure.ts";

const [FILES, RUNS_PER_FILE] = [100, 1000];

/** 100,000 of AgentDojo's real runs in `logs/`, each with a ticket number of its own. */
export function writeManyRuns(cwd: string): void {
  const real = ["banking", "travel"].flatMap((suite) =>
    gunzipSync(Deno.readFileSync(join(shared, "outcomes", `agentdojo-${suite}.jsonl.gz`))).toString().trim()
      .split("\n")
  ).map((line) => JSON.parse(line));
  for (const folder of [".hindcast", "logs"]) Deno.mkdirSync(join(cwd, folder), { recursive: true });
  for (let file = 0; file < FILES; file++) {
    const lines = Array.from({ length: RUNS_PER_FILE }, (_, place) => {
      const number = file * RUNS_PER_FILE + place;
      const run = real[number % real.length];
      const messages = [...run.messages, { role: "user", content: `Close ticket T${number}X.` }];
      return JSON.stringify({ ...run, user_task_id: `task_${number}`, messages });
    });
    Deno.writeTextFileSync(join(cwd, "logs", `${file}.jsonl`), lines.join("\n"));
  }
}
