// Lists and scans a year of Claude Code logs, beside ccusage and Inspect Scout; then other shapes of large input.
// Given a size in megabytes, it does only the first.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { cliCommand, type CommandOptions, peerPython, printTable, root, timeCommand } from "./measure.ts";
import { writeClaudeLogs, writeLongClaudeLog } from "./support/claude_logs.ts";

const CCUSAGE = "@ccusage/ccusage-%s@20.0.24";
const MB = 1e6;
/** Scout would take many minutes over the whole year. */
const SCOUT_MB = 25;

const OWN_MOTIF = `export default {
  description: "Edits before any read",
  detect: (step, past) => step.toolCalls.some(({ name }) => name === "Edit") && past.calls("Read").length === 0,
};`;

const BY_TOOL = "select tool, count(*), avg(failed) from calls group by 1";
const FULL_TEXT = "select count(*) from search where text match 'permission denied'";

const megabytes = Number(Deno.args[0] ?? 500);
const work = Deno.makeTempDirSync({ prefix: "hindcast-bench-" });
const catalog = join(work, ".hindcast", "cache");
const dropCatalog = () => rmSync(catalog, { recursive: true, force: true });

const hindcast = (args: string[], options: CommandOptions = {}) =>
  timeCommand([...cliCommand, ...args], { cwd: work, ...options });
const firstTime = (args: string[], repeats = 5) => hindcast(args, { prepare: dropCatalog, repeats });

/** The native binary itself, so that Node's start-up does not count against it. */
async function installCcusage(): Promise<string> {
  const platform = `${Deno.build.os}-${Deno.build.arch === "x86_64" ? "x64" : "arm64"}`;
  const args = ["install", "--silent", "--prefix", work, CCUSAGE.replace("%s", platform)];
  const { success } = await new Deno.Command("npm", { args, stderr: "inherit" }).output();
  if (!success) throw new Error("npm could not install ccusage.");
  const binary = join(work, "node_modules", "@ccusage", `ccusage-${platform}`, "bin", "ccusage");
  Deno.chmodSync(binary, 0o755);
  return binary;
}

async function besideCcusage(): Promise<void> {
  const logs = join(work, "year");
  const files = writeClaudeLogs(logs, megabytes * MB);
  const peer = await timeCommand([await installCcusage(), "claude", "session", "--offline"], {
    env: { CLAUDE_CONFIG_DIR: logs },
  });
  const own = join(work, "own.ts");
  Deno.writeTextFileSync(own, OWN_MOTIF);
  const grow = () => Deno.writeTextFileSync(files[0], '{"type":"last-prompt"}\n', { append: true });
  const rows = [
    ["`ccusage claude session --offline`", peer],
    ["`ls`, first time", await firstTime(["ls", logs])],
    ["`ls` again", await hindcast(["ls", logs])],
    ["`ls` after one file grew", await hindcast(["ls", logs], { prepare: grow })],
    ["`ls --json` again", await hindcast(["ls", logs, "--json"])],
    ["`scan`, first time", await firstTime(["scan", logs], 3)],
    ["`scan` again", await hindcast(["scan", logs])],
    ["`scan` with a motif file alone, first time", await firstTime(["scan", logs, "--motif", own], 3)],
    ["the same again", await hindcast(["scan", logs, "--motif", own])],
    ["`sql`, a `group by` over all calls, first time", await firstTime(["sql", BY_TOOL, logs], 3)],
    ["the same again", await hindcast(["sql", BY_TOOL, logs])],
    ["`sql`, a full-text search, first time", await firstTime(["sql", FULL_TEXT, logs], 1)],
    ["the same again", await hindcast(["sql", FULL_TEXT, logs])],
    ["`session start`, first time", await firstTime(["session", "start", logs], 3)],
  ] as const;
  printTable(
    `${megabytes} MB of Claude Code logs in ${files.length} files`,
    ["Work", "ms", "Times ccusage", "Peak MB"],
    rows.map(([name, { ms, mb }]) => [name, ms, ms / peer.ms, mb]),
  );
}

async function besideScout(python: string): Promise<void> {
  const logs = join(work, "month");
  writeClaudeLogs(logs, SCOUT_MB * MB);
  const script = join(root, "bench", "support", "scout_scan.py");
  const scout = (stage: string) =>
    timeCommand([python, script, stage, join(logs, "projects"), work], { cwd: work, repeats: 1 });
  const ours = await firstTime(["scan", logs]);
  const rows = [
    ["`scan` with all bundled motifs, first time", ours],
    ["Inspect Scout, import", await scout("import")],
    ["Inspect Scout, five scanners after the import", await scout("scan")],
  ] as const;
  printTable(
    `${SCOUT_MB} MB of Claude Code logs`,
    ["Work", "ms", "Times `scan`", "Peak MB"],
    rows.map(([name, { ms, mb }]) => [name, ms, ms / ours.ms, mb]),
  );
}

function writeSmallRuns(folder: string, amount: number): void {
  Deno.mkdirSync(folder);
  for (let run = 0; run < amount; run++) {
    const messages = [
      { role: "user", content: `Count the lines of file ${run}.` },
      {
        role: "assistant",
        content: [{ type: "tool_use", id: "1", name: "bash", input: { command: `wc -l ${run}` } }],
      },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: `${run % 97} ${run}` }] },
      { role: "assistant", content: `It has ${run % 97} lines.` },
    ];
    Deno.writeTextFileSync(join(folder, `${run}.json`), JSON.stringify(messages));
  }
}

async function otherShapes(): Promise<void> {
  const inputs: [string, (path: string) => void][] = [
    ["One log of 20 MB", (path) => writeLongClaudeLog(path, 20 * MB)],
    ["One log of 200 MB", (path) => writeLongClaudeLog(path, 200 * MB)],
    ["2,000 small runs", (path) => writeSmallRuns(path, 2000)],
    ["20,000 small runs", (path) => writeSmallRuns(path, 20_000)],
  ];
  const rows = [];
  for (const [place, [name, write]] of inputs.entries()) {
    const path = join(work, `shape-${place}`);
    write(path);
    const [list, again, scan, session] = [
      await firstTime(["ls", path], 3),
      await hindcast(["ls", path]),
      await firstTime(["scan", path], 3),
      await firstTime(["session", "start", path], 1),
    ];
    rows.push([name, list.ms, again.ms, scan.ms, session.ms, Math.max(list.mb, scan.mb)]);
  }
  printTable("Other large inputs", [
    "Input",
    "`ls` ms",
    "`ls` again ms",
    "`scan` ms",
    "`session start` ms",
    "Peak MB",
  ], rows);
}

try {
  Deno.mkdirSync(catalog, { recursive: true });
  await besideCcusage();
  if (Deno.args.length === 0) {
    if (peerPython) await besideScout(peerPython);
    await otherShapes();
  }
} finally {
  Deno.removeSync(work, { recursive: true });
}
