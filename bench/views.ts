// What a display and a report take.

import { join } from "node:path";
import { loadTrajectory, toHtml, writeReport } from "../mod.ts";
import { conversation } from "../tests/support/conversation.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { display } from "../tests/views/support.ts";
import { printTable, timeCall } from "./measure.ts";

/** A coding agent's log of about `steps` steps, with a failed call in every fifty. */
function log(steps: number, seed = 0): unknown[] {
  const turns = Array.from({ length: steps / 2 }, (_, at) => {
    const path = `src/part_${seed}_${at}.ts`;
    const source = `export const value${at} = compute(${seed}, ${at});\n`.repeat(25);
    return [
      at % 3 ? "read_file" : "edit_file",
      { path },
      at % 50 === 49 ? `Error: ${path} is locked` : source,
    ];
  });
  return conversation(...turns, "Done.");
}

using folder = tempFolder({ ".hindcast/config.yaml": "", "long/run.json": log(10_000) });
for (let run = 0; run < 5000; run++) folder.write(join("many", `run-${run}.json`), log(20, run));
const rows: (string | number)[][] = [];

const run = await loadTrajectory(folder.at("long"));
const calls = {
  "Display of a run of 10,000 steps": () => display(run),
  "toHtml of that run": () => toHtml(run),
  "Report on 5,000 runs": () => writeReport("many", { cwd: folder.path }),
};
for (const [label, call] of Object.entries(calls)) {
  rows.push([label, await timeCall(call, 1), await timeCall(call, 3)]);
}
printTable(
  "Views, on generated logs that are in the catalog already",
  ["What", "First (ms)", "Again (ms)"],
  rows,
);
