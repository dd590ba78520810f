import { relative } from "node:path";
import type { Command } from "commander";
import type { LoadOptions } from "../../../features/load/load.ts";
import { type MinedMotif, mineMotifs, saveMinedMotif } from "../../../features/mine/mine.ts";
import { HindcastError } from "../../../model/error.ts";
import { examples, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";

interface MineFlags extends LoadOptions {
  json?: boolean;
  save?: true | string;
}

function chosen(candidates: MinedMotif[], save: true | string): MinedMotif[] {
  if (save === true) return candidates;
  const candidate = candidates.find(({ name }, at) => save === name || save === String(at + 1));
  if (candidate) return [candidate];
  throw new HindcastError(`No candidate has the number or name "${save}", so nothing was saved.`);
}

async function mine(runs: string[], flags: MineFlags): Promise<void> {
  const result = await mineMotifs(runs, { ...flags, onProgress: terminalProgress() });
  await print(result, flags);
  for (const candidate of flags.save ? chosen(result.candidates, flags.save) : []) {
    await printNote(`Saved ${relative(".", await saveMinedMotif(candidate))}`);
  }
  if (!flags.save && !flags.json && result.candidates.length) {
    await printNote("To keep one as a motif, add --save <number>; --save alone keeps all.");
  }
}

export function defineMine(command: Command): void {
  withJson(withLoadOptions(command))
    .description("Propose the patterns that go with failure, from runs with outcomes")
    .argument("<runs...>", "files, folders, globs, run ids or sessions")
    .option("--save [candidate]", "save one candidate as a motif, by its number or name, or all of them");
  examples(command, "motif mine results/", "motif mine results/ --save 1").action(mine);
}
