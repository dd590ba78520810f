import * as z from "zod";
import { command, nameArg, runArg, runsOrLast, stepArg } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { scanGate } from "../scan/commands.ts";
import { scanMotif } from "../scan/scan.ts";
import { createMotif, listMotifs, motifInput } from "./motifs.ts";

export const commands = {
  "motif create": command({
    description: "Write a working motif to edit, in .hindcast/motifs/",
    args: { name: z.string() },
    flags: { yaml: toggle("write a declarative motif.yaml in place of motif.ts") },
    examples: ["motif create skips-login", "motif create force-push --yaml"],
    run: ({ name, yaml }) => createMotif(name, yaml),
  }),
  "motif ls": command({
    description: "List the bundled motifs and the project's own",
    examples: ["motif ls"],
    run: () => listMotifs(),
  }),
  "motif scan": command({
    ...scanGate,
    description: "Show every hit of one motif",
    args: { motif: nameArg, runs: runsOrLast },
    examples: ["motif scan unchanged-retry logs/"],
    run: ({ runs, motif }, options) => scanMotif(runs, [motif], options),
  }),
  "motif show-step": command({
    description: "Show exactly what detect receives at a step",
    args: { run: runArg, step: stepArg },
    examples: ["motif show-step last 12"],
    run: ({ run, step }) => motifInput(run, step),
  }),
};
