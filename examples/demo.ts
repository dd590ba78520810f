// From a failing suite to a proven fix, against a scripted model on loopback. It needs no key.

import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { diffDecisions, explain, improve, runSuite } from "@hindcast/toolkit";
import { printBlocks, printText } from "../lib/features/common/terminal.ts";
import { blocksOf } from "../lib/features/common/display.ts";
import { startScriptedModel } from "./scripted_model.ts";

const SUITE = fileURLToPath(new URL("suite.yaml", import.meta.url));

async function section(title: string, result: object): Promise<void> {
  await printText(`\n━━ ${title}\n`);
  // The recordings are temporary, so the commands that would open them are left out.
  await printBlocks((await blocksOf(result)).filter(({ type }) => type !== "next"));
}

await using model = startScriptedModel();
const cwd = await Deno.makeTempDir({ prefix: "hindcast-demo-" });
const env = {
  OPENAI_BASE_URL: model.baseUrl,
  OPENAI_API_KEY: "none",
  // The suite starts `deno`, which should be this one.
  PATH: `${dirname(Deno.execPath())}${delimiter}${Deno.env.get("PATH")}`,
};
const trying = { cwd, env, variant: "as-is", repeat: 3 };
try {
  await printText(
    "A real agent tries six small bugs, three times each. Its model is scripted, so nothing here is a claim about real models.",
  );
  const before = await runSuite(SUITE, trying);
  await section("1. Run the suite, with no change to the agent: hindcast eval", before);

  const why = await explain(before, { cwd });
  await section("2. Read why the runs fail, with the evidence: hindcast explain", why);

  const search = await improve(before, why.causes[0], { cwd, seed: 1 });
  await section("3. Find an edit that removes it, by replaying the bad steps: hindcast improve", search);

  if (!search.best) throw new Error("No edit was confirmed, so there is none to run the suite with.");
  const after = await runSuite(SUITE, { ...trying, fix: search.best });
  await section(
    "4. Run the suite again with that edit: hindcast diff",
    await diffDecisions(before, after, { cwd }),
  );
} finally {
  await Deno.remove(cwd, { recursive: true });
}

await printText(`
━━ Now your own

  deno install -g -A -n hindcast --config deno.json cli.ts
  hindcast eval suite.yaml           run your agent over its tasks (docs/suites.md)
  hindcast explain logs/             or ask why the runs that you have fail
  hindcast diagnose claude:last      or where your last Claude Code run was lost`);
