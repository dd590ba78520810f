// Every offline command on a small input, on long runs of odd shapes and on many runs, and again at a tenth of
// the size. Name parts to run only those: tensile, small, long, many, servers.

import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { samples } from "../tests/formats/samples.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { cliCommand, peerPython, printTable, timeCall, timeCommand } from "./measure.ts";
import { codingRun, runShapes } from "./support/run_shapes.ts";

const [STEPS, RUNS] = [100_000, 20_000];
const OWN_MOTIF = `export default {
  description: "Calls bash",
  detect: (step) => step.toolCalls[0]?.name === "bash",
};`;

using folder = tempFolder({ ".hindcast/config.yaml": "", "own.ts": OWN_MOTIF });
const cwd = folder.path;
const forget = () => Deno.remove(folder.at(".hindcast/cache"), { recursive: true }).catch(() => {});
const time = (line: string, repeats = 1) =>
  timeCommand([...cliCommand, ...line.split(" ")], { cwd, repeats, prepare: forget });

const onOneRun = [
  ...["ls @", "inspect @", "inspect @ --stats", "extract @", "scan @", "scan @ --motif own.ts", "diagnose @"],
  ...["trace @ --analyze", "diff @ other.json", "baseline save @", "report @", "export @"],
];

const onManyRuns = [
  ...[
    "ls @",
    "label @ @.csv",
    "session start @ --name s-@",
    "scan s-@",
    "scan @ --motif own.ts",
    "motif mine @",
  ],
  ...["motif test blind-edit @", "trace @ --analyze", "diff @/0 @/1", "report @", "export @"],
];

/** Small runs in ten folders, and a sheet that labels them. */
function writeRuns(name: string, count: number): void {
  const rows = Array.from({ length: count }, (_, at) => {
    folder.write(`${name}/${at % 10}/run-${at}.json`, codingRun(10 + 2 * (at % 9), at));
    return `run-${at},${at % 3 ? "pass" : "fail"},task-${Math.floor(at / 10)}`;
  });
  folder.write(`${name}.csv`, `run,outcome,task\n${rows.join("\n")}\n`);
}

async function small(): Promise<void> {
  folder.write("run.json", codingRun(40));
  folder.write("other.json", codingRun(40, 1));
  const rows = [];
  for (
    const line of [
      "--help",
      "motif ls",
      "session ls",
      "label @ pass",
      "motif annotate blind-edit @ 1",
      ...onOneRun,
    ]
  ) {
    const { ms, cpu } = await time(line.replaceAll("@", "run.json"), 5);
    rows.push([`\`${line.replaceAll("@", "RUN")}\``, ms, cpu]);
  }
  printTable("A run of 40 steps", ["command", "ms", "CPU ms"], rows);
}

async function long(): Promise<void> {
  const rows = onOneRun.map((line): (string | number)[] => [`\`${line.replaceAll("@", "RUN")}\``]);
  const columns = [["plain", STEPS / 10], ...Object.keys(runShapes).map((shape) => [shape, STEPS])] as const;
  for (const [shape, steps] of columns as [string, number][]) {
    folder.write("run.json", runShapes[shape](steps));
    folder.write("other.json", runShapes[shape](0.9 * steps));
    for (const [at, line] of onOneRun.entries()) {
      rows[at].push((await time(line.replace("@", "run.json"))).cpu);
    }
  }
  printTable("CPU ms on a run of 100,000 steps", ["command", "a tenth", ...Object.keys(runShapes)], rows);
}

async function many(): Promise<void> {
  writeRuns("few", RUNS / 10);
  writeRuns("all", RUNS);
  const rows = [];
  for (const line of onManyRuns) {
    const [few, all] = [await time(line.replaceAll("@", "few")), await time(line.replaceAll("@", "all"))];
    rows.push([`\`${line.replaceAll("@", "RUNS")}\``, few.cpu, all.cpu, all.ms, all.mb]);
  }
  printTable(
    "20,000 runs, with an empty catalog",
    ["command", "a tenth, CPU ms", "CPU ms", "ms", "MB"],
    rows,
  );
}

async function servers(): Promise<void> {
  folder.write("served/long.json", codingRun(STEPS));
  writeRuns("served", RUNS);
  const rows: (string | number)[][] = [];
  const add = async (label: string, work: () => unknown) =>
    rows.push([label, await timeCall(work, 1), await timeCall(work, 1)]);
  const [command, ...args] = [...cliCommand, "mcp"];
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd }));
  const [runs, run] = ["served", "served/long.json"];
  const inputs = {
    list_runs: { runs },
    inspect: { run },
    search: { runs, phrase: "nowhere" },
    scan: { runs },
    diagnose: { run },
    diff: { before: "served/0", after: "served/1" },
  };
  for (const [name, input] of Object.entries(inputs)) {
    await add(`MCP \`${name}\``, async () => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(JSON.stringify(content));
    });
  }
  await client.close();
  printTable("MCP, on 20,000 runs and one of 100,000 steps", ["request", "ms", "ms again"], rows);
}

async function tensile(): Promise<void> {
  if (!peerPython) return;
  const log = (calls: number) =>
    gzipSync(samples.tensile(calls).map((call) => JSON.stringify(call)).join("\n"));
  for (let at = 0; at < 500; at++) folder.write(`calls/run-${at}.jsonl.gz`, log(5 + at % 30));
  folder.write("long.jsonl.gz", log(500));
  folder.write(
    "peer/own/detect.py",
    `def detect(step):\n  return "bash" in str(step["response"].get("tool_calls"))`,
  );
  folder.write("peer/own/metadata.yaml", "name: own\ndescription: Calls bash\n");
  const jobs = [
    ["list 500 runs", "ls calls --json", "ls calls --all --json"],
    ["scan them with a motif of one's own", "scan calls --motif own.ts", "motif scan calls --motif peer/own"],
    ["inspect a run of 5 calls", "inspect calls/run-0.jsonl.gz"],
    ["inspect a run of 500 calls", "inspect long.jsonl.gz"],
    ["extract it", "extract long.jsonl.gz --out parts", "extract long.jsonl.gz"],
  ];
  const rows = [];
  for (const [job, ours, theirs = ours] of jobs) {
    const command = [join(dirname(peerPython), "tensile"), ...theirs.split(" ")];
    const [own, peer] = [
      await time(ours, 3),
      await timeCommand(command, { cwd, env: { HOME: cwd }, repeats: 3 }),
    ];
    rows.push([job, own.ms, own.cpu, peer.ms, peer.cpu]);
  }
  printTable("Files in tensile's format", ["job", "Hindcast, ms", "CPU ms", "tensile, ms", "CPU ms"], rows);
}

// The peer is met first, before the project holds the labels and sessions of the later parts.
for (const [name, part] of Object.entries({ tensile, small, long, many, servers })) {
  if (!Deno.args.length || Deno.args.includes(name)) await part();
}
