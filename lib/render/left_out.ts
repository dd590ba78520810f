import type { Skipped } from "../model/result.ts";
import { count } from "../model/text.ts";
import type { Block } from "./blocks.ts";
import { quoted, toned } from "./spans.ts";
import * as block from "./build.ts";

/** The inputs that a result left out, each with its reason; nothing if there were none. */
export function skippedBlocks(skipped: readonly Skipped[] = []): Block[] {
  if (skipped.length === 0) return [];
  // A parser's complaint can quote the file.
  const items = skipped.map(({ source, reason }) => [source, quoted(`: ${reason}`, "muted")]);
  const summary = toned("warn", `Skipped ${count(skipped.length, "input")}`);
  return [block.fold(summary, block.list(items), { open: true })];
}

const MOST_WARNINGS = 10;

/** What was skipped while loading some runs; nothing if they loaded whole. */
export function warningBlocks(
  runs: readonly { id: string; source?: string; warnings?: string[] }[],
): Block[] {
  // Runs take turns, so that one bad file does not hide the others.
  const all = runs.flatMap(({ id, source = id, warnings = [] }) =>
    warnings.map((warning, turn) => ({ turn, text: [`${source}: `, quoted(warning, "muted")] }))
  ).sort((a, b) => a.turn - b.turn);
  if (all.length === 0) return [];
  const items = all.slice(0, MOST_WARNINGS).map(({ text }) => text);
  if (all.length > items.length) items.push([`and ${all.length - items.length} more, in --json`]);
  const summary = toned("warn", `${count(all.length, "warning")} while loading`);
  return [block.fold(summary, block.list(items), { open: true })];
}
