import { type Command, Option } from "commander";
import { type ExtractOptions, extractRun, type RunExtract } from "../../../features/extract/extract.ts";
import { projectRedactor } from "../../../load/project_redactor.ts";
import { extractFiles } from "../../../features/extract/parts.ts";
import { HindcastError } from "../../../model/error.ts";
import { writeParts } from "../../../store/parts.ts";
import { cleanJson } from "../../../render/clean.ts";
import { examples, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, printText } from "../output.ts";

const parts = { system: "systemPrompt", user: "userPrompt", tools: "tools", summary: "summary" } as const;

interface ExtractFlags extends ExtractOptions {
  json?: boolean;
  only?: keyof typeof parts;
  out?: string;
}

async function save(extract: RunExtract, folder: string): Promise<void> {
  const files = extractFiles(JSON.parse(cleanJson(extract, { redact: await projectRedactor() })));
  writeParts(folder, files);
  await printNote(`Wrote ${Object.keys(files).join(", ")} in ${folder}.`);
}

async function extract(run: string, flags: ExtractFlags): Promise<void> {
  const result = await extractRun(run, flags);
  if (flags.out !== undefined) await save(result, flags.out);
  if (flags.json || (!flags.only && flags.out === undefined)) return print(result, flags);
  if (!flags.only) return;
  const part = result[parts[flags.only]];
  if (part === undefined) {
    throw new HindcastError(`Run ${result.id} does not record its ${flags.only} prompt.`);
  }
  await (typeof part === "string" ? printText(part) : print(part, { json: true }));
}

export function define(command: Command): void {
  command
    .argument("[run]", "a file, file#id, run id or claude:last", "last")
    .addOption(
      new Option("--only <part>", "print one part alone, for a pipe").choices(Object.keys(parts)).conflicts(
        "json",
      ),
    )
    .option("--thread <n>", "the prompts and tools of this thread, such as a sub-agent's", wholeNumber)
    .option("--out <folder>", "write each part to a file, which you can edit and try with --fix");
  examples(
    withJson(withLoadOptions(command)),
    "extract last",
    "extract run.json --only system > prompt.md",
    "extract claude:last --out parts/",
  )
    .action(extract);
}
