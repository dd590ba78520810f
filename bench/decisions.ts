// What recording, tracing and diffing decisions cost, beside agentzen, and how often a diff raises a false alarm.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { seededRandom } from "../lib/stats/random.ts";
import { diffDecisions, loadTrajectories, openRecorder, type Trajectory } from "../mod.ts";
import { cliCommand, peerPython, printTable, shared, timeCall, timeCommand } from "./measure.ts";
import { type Call, randomCalls, randomSet, runOfCalls, zenTrace } from "./support/decision_data.ts";

const SPANS = 100_000;
const TRIALS = 1000;
const random = seededRandom(1);
const cwd = Deno.makeTempDirSync();
Deno.mkdirSync(join(cwd, ".git"));

const PEER_SPANS = `
import time
from agentzen.exporters.jsonl import JSONLExporter
from agentzen.tracing.tracer import Tracer
tracer = Tracer(JSONLExporter("peer.jsonl"))
start = time.perf_counter()
with tracer.trace("request"):
    for _ in range(${SPANS}):
        with tracer.trace("work"): pass
print((time.perf_counter() - start) * 1e6 / ${SPANS})`;

/** Microseconds for a span, with the closing and compressing of its file counted in. */
async function spanCost(enabled: boolean, awaited: boolean): Promise<number> {
  return 1000 / SPANS * await timeCall(async () => {
    const { span, close } = openRecorder({ cwd, enabled });
    await span("request", async () => {
      for (let at = 0; at < SPANS; at++) {
        if (awaited) await span("work", () => Promise.resolve(at));
        else span("work", () => at);
      }
    });
    await close();
  });
}

async function spanCosts(): Promise<void> {
  const peer = peerPython && await new Deno.Command(peerPython, { args: ["-c", PEER_SPANS], cwd }).output();
  const peerCost = peer ? Number(new TextDecoder().decode(peer.stdout)) : undefined;
  // First, since an agent whose recorder is off never runs the code of one that is on.
  const off = await spanCost(false, false);
  printTable("The cost of a span, over 100,000 in a row", ["span", "Hindcast, µs", "agentzen, µs"], [
    ["around a function", await spanCost(true, false), peerCost],
    ["around a promise", await spanCost(true, true), undefined],
    ["switched off", off, undefined],
  ]);
}

async function traceCommands(): Promise<void> {
  for (const [name, spans] of [["a", SPANS], ["b", SPANS], ["small", 20]] as const) {
    Deno.writeTextFileSync(join(cwd, `${name}.jsonl`), zenTrace(spans, random));
  }
  const jobs = {
    "analyse 100,000 spans": ["trace", "a.jsonl", "--analyze"],
    "diff two unrelated traces of 100,000 spans": ["trace", "diff", "a.jsonl", "b.jsonl"],
    "analyse 20 spans": ["trace", "small.jsonl", "--analyze"],
  };
  const rows = [];
  for (const [job, args] of Object.entries(jobs)) {
    const ours = await timeCommand([...cliCommand, ...args], { cwd });
    const peer = peerPython
      ? await timeCommand([join(dirname(peerPython), "agentzen"), ...args], { cwd })
      : undefined;
    rows.push([job, ours.ms, ours.mb, peer?.ms, peer?.mb]);
  }
  printTable("Whole commands on a trace", ["job", "Hindcast, ms", "MB", "agentzen, ms", "MB"], rows);
}

async function diffTimes(): Promise<void> {
  const calls = randomCalls(SPANS / 2, random);
  const edited = calls.flatMap((call): Call[] =>
    random() < 0.005 ? [] : random() < 0.005 ? [call, ["new", 0]] : [call]
  );
  const sets = (size: number, repeats: number) =>
    [3, 2.7].map((skew) => randomSet(size, random, { repeats, skew }));
  const jobs: Record<string, () => (Trajectory | Trajectory[])[]> = {
    "two runs of 100,000 steps, 1% edited": () => [runOfCalls(calls), runOfCalls(edited)],
    "two unrelated runs of 100,000 steps":
      () => [runOfCalls(calls), runOfCalls(randomCalls(SPANS / 2, random))],
    "two sets of 40 runs": () => sets(40, 1),
    "two sets of 2,000 runs, one for each task": () => sets(2000, 1),
    "two sets of 2,000 runs, ten for each task": () => sets(2000, 10),
    "two sets of 2,000 runs of one task": () => sets(2000, 2000),
  };
  const rows = [];
  for (const [job, make] of Object.entries(jobs)) {
    const [before, after] = make();
    const time = (motifs?: []) => timeCall(() => diffDecisions(before, after, { motifs }), 3);
    rows.push([job, await time(), await time([])]);
  }
  printTable("diffDecisions on loaded, synthetic runs", ["job", "ms", "ms with no motifs"], rows);
}

async function shareMaterial(draw: () => Trajectory[][]): Promise<string> {
  let alarms = 0;
  for (let trial = 0; trial < TRIALS; trial++) {
    const [before, after] = draw();
    if ((await diffDecisions(before, after)).material) alarms++;
  }
  return `${(100 * alarms / TRIALS).toFixed(1)}%`;
}

async function swappedSides(before: string, after: string): Promise<string | undefined> {
  const paths = [before, after].map((name) =>
    join(shared, "corpus/traces/tau-bench", `tau2-${name}.json.gz`)
  );
  if (!paths.every(existsSync)) return undefined;
  const tasks = [...Map.groupBy(await loadTrajectories(paths), ({ taskId }) => taskId).values()];
  const pairs = tasks.filter((runs) => runs.length === 2);
  return shareMaterial(() => {
    const swapped = pairs.map((pair) => random() < 0.5 ? pair : pair.toReversed());
    return [0, 1].map((side) => swapped.map((pair) => pair[side]));
  });
}

async function falseAlarms(): Promise<void> {
  const sameAgent = (size: number, repeats: number) =>
    shareMaterial(() => [0, 1].map(() => randomSet(size, random, { repeats })));
  printTable("How often `material` is true when nothing changed, in 1,000 trials", ["sets", "false alarms"], [
    [
      "tau2 telecom-solo, sides swapped at random",
      await swappedSides("telecom-solo.gpt-4.1-finetuned", "telecom-solo.gpt-4.1"),
    ],
    [
      "tau2 airline, sides swapped at random",
      await swappedSides("airline.claude-opus-4-6", "airline.gpt-5.4"),
    ],
    ["one synthetic agent, 8 tasks 5 times each", await sameAgent(40, 5)],
    ["one synthetic agent, 1 task 20 times", await sameAgent(20, 20)],
  ]);
}

try {
  const parts = { spans: spanCosts, commands: traceCommands, diffs: diffTimes, alarms: falseAlarms };
  for (const [name, part] of Object.entries(parts)) {
    if (!Deno.args.length || Deno.args.includes(name)) await part();
  }
} finally {
  Deno.removeSync(cwd, { recursive: true });
}
