import * as z from "zod";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { cleanJson } from "../../render/clean.ts";
import { writeParts } from "../../store/parts.ts";
import { command, runOrLast } from "../common/command.ts";
import { flag, localPath } from "../common/options.ts";
import { print, printNote, printText } from "../common/terminal.ts";
import { extractOptions, extractRun } from "./extract.ts";
import { extractFiles, type RunExtract } from "./parts.ts";

const PARTS = { system: "systemPrompt", user: "userPrompt", tools: "tools", summary: "summary" } as const;

async function save(extract: RunExtract, folder: string): Promise<void> {
  const files = extractFiles(JSON.parse(cleanJson(extract, { redact: await projectRedactor() })));
  writeParts(folder, files);
  await printNote(`Wrote ${Object.keys(files).join(", ")} in ${folder}.`);
}

export const commands = {
  extract: command({
    args: { run: runOrLast },
    options: extractOptions,
    flags: {
      only: flag(
        "<part>",
        "print one part alone, for a pipe",
        z.enum(["system", "user", "tools", "summary"]),
      ),
      out: flag("<folder>", "write each part to a file, which you can edit and try with --fix", localPath),
    },
    conflicts: { only: ["json"] },
    examples: [
      "extract last",
      "extract run.json --only system > prompt.md",
      "extract claude:last --out parts/",
    ],
    async run({ run, only, out, json }, options) {
      const extract = await extractRun(run, options);
      if (out !== undefined) await save(extract, out);
      if (!only) return json || out === undefined ? extract : undefined;
      const part = extract[PARTS[only]];
      if (part === undefined) {
        throw new HindcastError(`Run ${extract.id} does not record its ${only} prompt.`);
      }
      await (typeof part === "string" ? printText(part) : print(part, { json: true }));
    },
  }),
};
