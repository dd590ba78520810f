// Runs the timing benchmarks, whose comparisons with peers are in docs/benchmarks.md. Usage: all.ts [topic...]

import { root } from "./measure.ts";

const TOPICS = [
  "year_of_logs",
  "catalog",
  "capture",
  "decisions",
  "gate",
  "suite",
  "explain",
  "diagnose",
  "scan",
  "commands",
  "hosts",
  "startup",
  "views",
  "ui",
  "hints",
  "run_file",
  "formats",
  "alerts",
  "watch_spans",
  "watch_conversations",
];

// One at a time and each in its own process, so that none inherits another's heap or shares its cores.
for (const topic of Deno.args.length ? Deno.args : TOPICS) {
  const args = ["run", "-A", "--quiet", `${root}bench/${topic}.ts`];
  const { success } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  if (!success) Deno.exitCode = 1;
}
