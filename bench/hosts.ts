// Each question about a set of runs, through the library, the CLI and a notebook, on few runs and on many.
// Every figure is a whole process with an empty catalog. Usage: hosts.ts [runs of the larger set]

import { rmSync } from "node:fs";
import { shopRuns } from "../tests/explain/shop.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { cliCommand, printTable, root, timeCommand } from "./measure.ts";

const SIZES = [200, Number(Deno.args[0] ?? 20_000)];
const SQL = "select tool, count(*) from calls group by 1";

/** The command's words, and the same in the library. */
const questions: [string[], string][] = [
  [["scan", "old"], 'scanMotif("old")'],
  [["explain", "old"], 'explain("old")'],
  [["grid", "old"], 'gridOfRuns("old")'],
  [["trends", "old"], 'trends("old")'],
  [["sql", SQL, "old"], `query("old", "${SQL}")`],
  [["baseline", "save", "old"], 'saveBaseline("old")'],
  [["diff", "old", "new", "--causes"], 'diffDecisions("old", "new", { causes: true })'],
  [["eval", "made/suite.yaml", "--from", "old"], 'draftSuite("old", { out: "made/suite.yaml" })'],
  [["export", "old", "--by-day", "--out", "made"], 'exportRuns("old", { byDay: true, out: "made" })'],
  [["report", "old"], 'writeReport("old")'],
];

const notebookOf = (source: string) => ({
  nbformat: 4,
  nbformat_minor: 5,
  metadata: {},
  cells: [{ cell_type: "code", id: "1", metadata: {}, execution_count: null, outputs: [], source }],
});

for (const size of SIZES) {
  using folder = tempFolder({ ".hindcast/config.yaml": "" });
  for (const [seed, name] of ["old", "new"].entries()) {
    const runs = shopRuns({ tasks: size / 10, seed: 100 + seed });
    folder.write(`${name}/runs.jsonl`, runs.map((run) => JSON.stringify(run)).join("\n"));
  }
  const { imports } = JSON.parse(Deno.readTextFileSync(`${root}deno.json`));
  folder.write("deno.json", { imports, lock: false, unstable: ["lazy-dynamic-imports"] });
  const prepare = () => {
    for (const made of [".hindcast/cache", "made"]) rmSync(folder.at(made), { recursive: true, force: true });
  };

  const rows = [];
  for (const [words, call] of questions) {
    const code = `import * as hc from "${new URL("../mod.ts", import.meta.url)}";\nawait hc.${call};`;
    folder.write("script.ts", code);
    folder.write("cell.ipynb", notebookOf(code));
    const commands = [
      [Deno.execPath(), "run", "-A", "--quiet", "script.ts"],
      [...cliCommand, ...words],
      [...cliCommand, "notebook", "run", "cell.ipynb"],
    ];
    const row: (string | number)[] = [`\`${words[0]}\``];
    for (const command of commands) {
      const { ms, cpu, mb } = await timeCommand(command, { cwd: folder.path, repeats: 1, prepare });
      row.push(ms, ...command === commands[1] ? [cpu, mb] : []);
    }
    rows.push(row);
  }
  printTable(`${size} runs`, ["question", "library, ms", "CLI, ms", "CPU ms", "MB", "notebook, ms"], rows);
}
