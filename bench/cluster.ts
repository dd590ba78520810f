// A scan on Spark's local-cluster beside a local one. It needs Linux, Java, SeaweedFS's `weed`, and a Python with
// pyspark in HINDCAST_TEST_PYTHON. Given `cores` or `memory`, it measures only that. A number after `cores` is `REPEATS`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { resultsOnCluster } from "../lib/catalog/jobs/on_cluster.ts";
import { RunReader } from "../lib/catalog/jobs/reader.ts";
import { shareFiles } from "../lib/catalog/jobs/workers.ts";
import { scanJob } from "../lib/features/common/findings.ts";
import { findInFolder } from "../lib/load/find.ts";
import type { Bundle } from "../lib/load/format.ts";
import { resolveObjects } from "../lib/load/objects/resolve_objects.ts";
import { openMotifs } from "../lib/motif/open_motifs.ts";
import { Cluster } from "../lib/spark/cluster.ts";
import { awsEnvironment, startSeaweed } from "../tests/cluster/seaweed.ts";
import { privateSpark, processesBelow, procFile, TWO_EXECUTORS } from "../tests/cluster/spark.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { cliCommand, printTable } from "./measure.ts";
import { writeClaudeLogs, writeLongClaudeLog } from "./support/claude_logs.ts";

const MB = 1e6;
const LOGS_MB = 200;
/** The logs are read this often in one job, which has about 16 tasks. A long job's tasks are those of 20 repeats. */
const REPEATS = Number(Deno.args.find(Number) ?? 20);
const EMPTY_TASKS = 50;
const TICK_MS = 10;

using spark = privateSpark();
using work = tempFolder({ ".hindcast/config.yaml": "" });

function setVariables(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
}

function cpuOf(pid: number): number {
  const [user = 0, system = 0] = procFile(pid, "stat").split(") ")[1]?.split(" ").slice(11, 13).map(Number) ??
    [];
  return (user + system) * TICK_MS;
}

/** CPU time is that of this process and of all that Spark has started. The store's is left out. */
async function timed(work: () => Promise<unknown>): Promise<{ cpu: number; ms: number }> {
  const times = () => {
    const below = processesBelow(Deno.pid).filter(({ line }) => !line.startsWith("weed"));
    return new Map([Deno.pid, ...below.map(({ pid }) => pid)].map((pid) => [pid, cpuOf(pid)]));
  };
  const [before, start] = [times(), performance.now()];
  await work();
  const cpu = [...times()].reduce((sum, [pid, time]) => sum + time - (before.get(pid) ?? 0), 0);
  return { cpu, ms: performance.now() - start };
}

/** Both sides are warmed up first, as they are for nearly all of a long job. */
async function cores(): Promise<void> {
  await using store = await startSeaweed();
  setVariables(awsEnvironment(store.endpoint));
  const paths = writeClaudeLogs(work.at("year"), LOGS_MB * MB);
  await store.put(Object.fromEntries(paths.map((path) => [relative(work.path, path), readFileSync(path)])));
  const places: Record<string, Bundle[]> = {
    "a disk": findInFolder(work.at("year"), []),
    "SeaweedFS": (await resolveObjects("s3://traces/year", {}) as { bundles: Bundle[] }).bundles,
  };
  await using motifs = await openMotifs(undefined, { cwd: work.path });
  const job = scanJob(motifs.detectors, {});
  const reader = new RunReader({}, () => ({ secrets: [] }));
  const repeated = (bundles: Bundle[], times: number) =>
    Array.from({ length: times }, () => structuredClone(bundles)).flat();
  const measure = async (scan: (files: Bundle[]) => Promise<unknown>, bundles: Bundle[]) => {
    await scan(repeated(bundles, 2));
    const files = repeated(bundles, REPEATS);
    return await timed(() => scan(files));
  };
  const local = await Array.fromAsync(
    Object.values(places),
    (bundles) => measure((files) => shareFiles(reader, job, files, 0, () => {}), bundles),
  );

  setVariables(spark.env);
  using cluster = new Cluster(TWO_EXECUTORS);
  const program = {
    entry: job.shared!.entry,
    setup: { reading: {}, cwd: work.path, settings: job.shared!.settings },
  };
  const runEmpty = () => Array.fromAsync(cluster.run(program, Array(EMPTY_TASKS).fill([])));
  await runEmpty();
  const empty = await timed(runEmpty);
  printTable("A task that has nothing to read", ["CPU ms", "ms of its executor"], [
    [empty.cpu / EMPTY_TASKS, 2 * empty.ms / EMPTY_TASKS],
  ]);
  const rate = (ms: number) => LOGS_MB * REPEATS * 1000 / ms;
  const rows = await Array.fromAsync(Object.entries(places), async ([name, bundles], place) => {
    const scan = (files: Bundle[]) => Array.fromAsync(resultsOnCluster(cluster, reader, job.shared!, files));
    const [here, away] = [local[place], await measure(scan, bundles)];
    return [name, rate(here.cpu), rate(away.cpu), 100 * here.cpu / away.cpu, rate(here.ms), rate(away.ms)];
  });
  printTable(
    `Scanning ${LOGS_MB * REPEATS} MB of Claude Code logs`,
    [
      "From",
      "Local MB per CPU second",
      "Spark's",
      "% of local",
      "MB/s of one local thread",
      "Of two executors",
    ],
    rows,
  );
}

function peakMb(pid: number): number {
  return Number(/VmHWM:\s+(\d+)/.exec(procFile(pid, "status"))?.[1] ?? 0) / 1024;
}

async function peaksOfScan(write: (folder: string) => void): Promise<number[]> {
  Deno.mkdirSync(work.at("logs"));
  write(work.at("logs"));
  const start = performance.now();
  const [program, ...args] = [...cliCommand, "scan", "logs", "--spark", TWO_EXECUTORS];
  const env = { ...Deno.env.toObject(), ...spark.env };
  const child = spawn(program, args, { cwd: work.path, env, stdio: ["ignore", "ignore", "inherit"] });
  let [own, driver] = [0, 0];
  const timer = setInterval(() => {
    const launchers = processesBelow(child.pid).filter(({ line }) => line.includes("hindcast_launcher"));
    own = Math.max(own, peakMb(child.pid!));
    driver = Math.max(driver, launchers.reduce((sum, { pid }) => sum + peakMb(pid), 0));
  }, 200);
  const [code] = await once(child, "close");
  clearInterval(timer);
  if (code !== 0) throw new Error(`The scan exited with ${code}.`);
  for (const folder of ["logs", ".hindcast/cache"]) rmSync(work.at(folder), { recursive: true });
  return [own, driver, (performance.now() - start) / 1000];
}

function writeLongLogs(folder: string, bytes: number): void {
  for (let log = 0; log < 100; log++) {
    const path = `${folder}/${log}.jsonl`;
    writeLongClaudeLog(path, bytes);
    // With the same replies, they would all count as resumed from one.
    const mark = `"msg_${String(log).padStart(2, "0")}`;
    Deno.writeTextFileSync(path, readFileSync(path, "utf8").replaceAll(/"msg_../g, mark));
  }
}

async function memory(): Promise<void> {
  const inputs: [string, (folder: string) => void][] = [
    ["100 logs of 1 MB", (folder) => writeLongLogs(folder, MB)],
    ["100 logs of 10 MB", (folder) => writeLongLogs(folder, 10 * MB)],
    ["200 MB of logs of usual sizes", (folder) => writeClaudeLogs(folder, 200 * MB)],
    ["1,400 MB of them", (folder) => writeClaudeLogs(folder, 1400 * MB)],
  ];
  const rows = await Array.fromAsync(inputs, async ([name, write]) => [name, ...await peaksOfScan(write)]);
  printTable(
    "The driver in a first scan",
    ["Input", "Hindcast's peak MB", "Spark's peak MB", "Seconds"],
    rows,
  );
}

for (const part of [cores, memory]) if (Deno.args.length === 0 || Deno.args.includes(part.name)) await part();
