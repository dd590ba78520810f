// From a recording to a proven fix, against a scripted model on loopback. It needs no key.

import { diagnose, diffDecisions, experiment, inspectRun, scanMotif } from "@hindcast/toolkit";
import { printBlocks, printText } from "../lib/features/common/terminal.ts";
import { blocksOf } from "../lib/features/common/display.ts";
import { recordExamples } from "./recordings.ts";
import { startScriptedModel } from "./scripted_model.ts";

const RULE = "Read a file before you edit it.";
const ROUNDS = 2;

async function section(title: string, result: object): Promise<void> {
  await printText(`\n━━ ${title}\n`);
  // The recordings are temporary, so the commands that would open them are left out.
  await printBlocks((await blocksOf(result)).filter(({ type }) => type !== "next"));
}

await using model = startScriptedModel();
const cwd = await Deno.makeTempDir({ prefix: "hindcast-demo-" });
try {
  await printText(
    "A real agent tries six small bugs, twice each. Its model is scripted, so nothing here is a claim about real models.",
  );
  const runs = await recordExamples({ baseUrl: model.baseUrl, cwd }, ROUNDS);
  const failed = runs.find(({ outcome }) => !outcome?.success) ?? runs[0];
  await section("1. Record the agent, with no change to its code", await inspectRun(failed, { cwd }));
  await section(
    "2. Scan all twelve runs: what keeps going wrong?",
    await scanMotif(runs, undefined, { cwd }),
  );
  await section("3. Diagnose one: where was it lost?", await diagnose(failed, { cwd }));

  const readFirst = { name: "read-first", system: (prompt: string) => `${prompt}\n${RULE}` };
  const verdict = await experiment(runs, "blind-edit", { fixes: [readFirst], cwd, seed: 1 });
  await section(`4. Replay the bad steps with and without "${RULE}"`, verdict);

  const fixed = await recordExamples({ baseUrl: model.baseUrl, cwd, rule: RULE }, ROUNDS);
  await section("5. Run the fixed agent again, and diff", await diffDecisions(runs, fixed, { cwd }));
} finally {
  await Deno.remove(cwd, { recursive: true });
}

await printText(`
━━ Now your own

  deno install -g -A -n hindcast --config deno.json cli.ts
  hindcast run -- python agent.py    record your agent
  hindcast scan logs/                or read the logs that you have
  hindcast diagnose claude:last      such as Claude Code's`);
