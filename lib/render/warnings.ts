import { count } from "../model/text.ts";
import { type Block, quoted, toned } from "./blocks.ts";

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
  return [{ type: "fold", open: true, summary, blocks: [{ type: "list", items }] }];
}
