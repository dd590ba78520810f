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
    ["markdown", "## What keeps going wrong"],
    ["code", "const scan = await hc.scanMotif(runs);\nscan;"],
    [
      "markdown",
      "## One run, step by step\n\nThis is the best example of the commonest mistake, else a run that failed. Click a step to unfold it.",
    ],
    [
      "code",
      `const run = runs.find((run) => run.id === scan.motifs[0]?.examples[0]?.trajectory) ??
  runs.find((run) => run.outcome?.success === false) ?? runs[0];
run ?? "No runs yet. Record one with: hindcast run -- <command>";`,
    ],
    ["markdown", "## Where it went wrong"],
    ["code", 'run && await hc.diagnose(run, { judge: "offline" });'],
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
      `## Test a fix

This would replay the motif's steps with and without a fix. Without \`dryRun\` it calls a model, under a cap. Imported logs need a \`model\` too, as \`provider:model\`.

\`\`\`ts
await hc.experiment(runs, mine, { fixes: [{ name: "look", hint: "Find the cause first." }], dryRun: true });
\`\`\``,
    ],
    [
      "markdown",
      "## Share it\n\nSave this notebook, then run `hindcast report` on its file. `--no-code` leaves out the code, and `--no-text` all prompts and outputs.",
    ],
  ]);
}
