import { newNotebook, type Notebook } from "./file.ts";

/** A first look at some runs. `loadArguments` are what `loadTrajectories` is called with. */
export function starterNotebook(loadArguments: unknown[]): Notebook {
  return newNotebook([
    ["markdown", "# What went wrong in these runs?\n\nNothing here calls a model or leaves this machine."],
    [
      "code",
      `import * as hc from "@hindcast/toolkit";

const runs = await hc.loadTrajectories(${loadArguments.map((value) => JSON.stringify(value)).join(", ")});
runs;`,
    ],
    [
      "markdown",
      "## Why do they fail, and how often?\n\n`explain` sorts the failed runs into causes. It needs outcomes, which `hindcast eval` and `hindcast label` give.",
    ],
    ["code", "const why = await hc.explain(runs);\nwhy;"],
    ["markdown", "## Known mistakes\n\nA scan finds these in any run, with or without an outcome."],
    ["code", "const scan = await hc.scanMotif(runs);\nscan;"],
    [
      "markdown",
      "## One run, step by step\n\nThis is an example of the commonest cause or mistake, beside a passing run of its task if there is one. Click a step to unfold it.",
    ],
    [
      "code",
      `const member = why.causes[0]?.runs[0];
const example = member ?? scan.motifs[0]?.examples[0];
const run = runs.find((run) => run.id === example?.trajectory) ??
  runs.find((run) => run.outcome?.success === false) ?? runs[0];
const shown = run && await hc.inspectRun(run, { beside: member?.passing && runs });
shown ?? "No runs yet. Record one with: hindcast run -- <command>";`,
    ],
    ["markdown", "## Anything else, in SQL"],
    [
      "code",
      'await hc.query(runs, "select tool, count(*) as calls, sum(failed) as failed from calls group by 1 order by 2 desc");',
    ],
    ["markdown", "## A mistake of your own\n\nEdit `detect`. `past` holds the earlier steps of the thread."],
    [
      "code",
      `const mine: hc.Motif = {
  name: "after-error",
  description: "Replies right after an error",
  detect: (step, past) => step.role === "assistant" && (past.last()?.error ?? false),
};
await hc.scanMotif(runs, mine);`,
    ],
    [
      "markdown",
      `## Find a fix, and prove it

This would replay the steps of the commonest cause with several edits, and then run your suite with the winner. It calls a model, under a cap; add \`dryRun: true\` to see the cost first. Imported logs need a \`model\` too, as \`provider:model\`.

\`\`\`ts
const { best } = await hc.improve(runs, why.causes[0] ?? mine);
await hc.diffDecisions(runs, await hc.runSuite("suite.yaml", { fix: best }));
\`\`\``,
    ],
    [
      "markdown",
      "## Share it\n\nSave this notebook, then run `hindcast report` on its file. `--no-code` leaves out the code, and `--no-text` all prompts and outputs.",
    ],
  ]);
}
