// A scan on Spark's local-cluster beside a local one: the cost of a task, the throughput of a core, and the driver's
// memory. It needs Linux, Java, and a Python with pyspark in HINDCAST_TEST_PYTHON. With --s3 the year of logs is read
// from SeaweedFS, whose `weed` must be on the PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync, rmSync } from "node:fs";
import { headsJob } from "../lib/catalog/jobs/heads_job.ts";
import { TASK_WORK } from "../lib/catalog/jobs/on_cluster.ts";
import { Cluster } from "../lib/spark/cluster.ts";
import { awsEnvironment, startSeaweed } from "../tests/cluster/seaweed.ts";
import { privateSpark, processesBelow, procFile, TWO_EXECUTORS } from "../tests/cluster/spark.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { cliCommand, printTable } from "./measure.ts";
import { writeClaudeLogs, writeLongClaudeLog } from "./support/claude_logs.ts";

const MB = 1e6;
const SMALL_MB = 200;
const LARGE_MB = Number(Deno.args.find(Number) ?? 2000);
const EMPTY_TASKS = 200;
const TICK_MS = 10;

using spark = privateSpark();
using work = tempFolder({ ".hindcast/config.yaml": "" });
await using store = Deno.args.includes("--s3") ? await startSeaweed() : undefined;
const env = { ...Deno.env.toObject(), ...spark.env, ...store && awsEnvironment(store.endpoint) };

/** Spark does not wait for all of its processes, so their CPU time is read while they run. */
function noteCpu(pids: number[], times: Map<number, number>): number {
  for (const pid of pids) {
    const [user, system] = procFile(pid, "stat").split(") ")[1]?.split(" ").slice(11, 13).map(Number) ?? [];
    if (user !== undefined) times.set(pid, (user + system) * TICK_MS);
  }
  return [...times.values()].reduce((sum, ms) => sum + ms, 0);
}

function peakMb(pid: number): number {
  return Number(/VmHWM:\s+(\d+)/.exec(procFile(pid, "status"))?.[1] ?? 0) / 1024;
}

async function scan(source: string, ...flags: string[]) {
  rmSync(work.at(".hindcast", "cache"), { recursive: true, force: true });
  const start = performance.now();
  const [program, ...args] = [...cliCommand, "scan", source, ...flags];
  const child = spawn(program, args, { cwd: work.path, env, stdio: ["ignore", "ignore", "inherit"] });
  const times = new Map<number, number>();
  const seen = { cpu: 0, hindcastMb: 0, sparkMb: 0 };
  const timer = setInterval(() => {
    const below = processesBelow(child.pid);
    seen.cpu = noteCpu([child.pid!, ...below.map(({ pid }) => pid)], times);
    seen.hindcastMb = Math.max(seen.hindcastMb, peakMb(child.pid!));
    const driver = below.filter(({ line }) => line.includes("hindcast_launcher"));
    seen.sparkMb = Math.max(seen.sparkMb, driver.reduce((sum, { pid }) => sum + peakMb(pid), 0));
  }, flags.length ? 200 : 25);
  const [code] = await once(child, "close");
  clearInterval(timer);
  if (code !== 0) throw new Error(`The scan exited with ${code}.`);
  return { ...seen, ms: performance.now() - start };
}

async function costOfTask() {
  for (const [name, value] of Object.entries(spark.env)) Deno.env.set(name, String(value));
  using cluster = new Cluster(TWO_EXECUTORS);
  const program = { entry: headsJob().shared!.entry, setup: { reading: {}, cwd: work.path } };
  const round = () => Array.fromAsync(cluster.run(program, Array(EMPTY_TASKS).fill([])));
  const times = new Map<number, number>();
  const cpu = () =>
    noteCpu([
      Deno.pid,
      ...processesBelow(Deno.pid).filter(({ line }) => !line.startsWith("weed")).map(({ pid }) => pid),
    ], times);
  await round();
  const [before, start] = [cpu(), performance.now()];
  await round();
  return { cpu: (cpu() - before) / EMPTY_TASKS, ms: 2 * (performance.now() - start) / EMPTY_TASKS };
}

const rows: (string | number | undefined)[][] = [];

async function compare(name: string, write: (folder: string) => void, isYear = false) {
  const folder = `logs-${rows.length}`;
  Deno.mkdirSync(work.at(folder));
  write(work.at(folder));
  for (const key of store && isYear ? globSync(`${folder}/**/*.jsonl`, { cwd: work.path }) : []) {
    await store!.put({ [key]: readFileSync(work.at(key)) });
  }
  const source = store && isYear ? `s3://traces/${folder}` : folder;
  const [local, cluster] = [
    isYear ? await scan(source) : undefined,
    await scan(source, "--spark", TWO_EXECUTORS),
  ];
  rmSync(work.at(folder), { recursive: true });
  rows.push([name, local?.ms, local?.cpu, cluster.ms, cluster.cpu, cluster.hindcastMb, cluster.sparkMb]);
  console.error(rows.at(-1)!.join(" "));
  return { local: local!, cluster };
}

const [small, large] = await Array.fromAsync(
  [SMALL_MB, LARGE_MB],
  (size) => compare(`${size} MB of Claude Code logs`, (folder) => writeClaudeLogs(folder, size * MB), true),
);
for (const size of [1, 10]) {
  await compare(`100 logs of ${size} MB`, (folder) => {
    for (let log = 0; log < 100; log++) {
      const path = `${folder}/${log}.jsonl`;
      writeLongClaudeLog(path, size * MB);
      // With the same replies, they would all count as resumed from one.
      Deno.writeTextFileSync(
        path,
        readFileSync(path, "utf8").replaceAll(/"msg_../g, `"msg_${String(log).padStart(2, "0")}`),
      );
    }
  });
}
const task = await costOfTask();
printTable(
  "A first scan, locally and on two executors of one core",
  [
    "Input",
    "Local ms",
    "Local CPU ms",
    "Spark ms",
    "Spark CPU ms",
    "Hindcast's peak MB",
    "Spark driver's peak MB",
  ],
  rows,
);

/** The difference between the two sizes leaves out the start. They have as many tasks, so a task's cost is added. */
function rates(measure: "ms" | "cpu", cores: number): number[] {
  const perMb = (side: "local" | "cluster") =>
    cores * (large[side][measure] - small[side][measure]) / (LARGE_MB - SMALL_MB);
  const [local, cluster] = [perMb("local"), perMb("cluster") + task[measure] / (TASK_WORK / MB)];
  return [task[measure], 1000 / local, 1000 / cluster, 100 * local / cluster];
}
printTable(
  "One core",
  ["Measured by", "ms for an empty task", "Local MB/s", "Spark MB/s", "Spark as % of local"],
  [["CPU time", ...rates("cpu", 1)], ["the clock, on two cores", ...rates("ms", 2)]],
);
