import type { Skipped } from "../model/result.ts";
import { count } from "../model/text.ts";
import { type Block, quoted, toned } from "./blocks.ts";

/** The inputs that a result left out, each with its reason; nothing if there were none. */
export function skippedBlocks(skipped: readonly Skipped[] = []): Block[] {
  if (skipped.length === 0) return [];
  // A parser's complaint can quote the file.
  const items = skipped.map(({ source, reason }) => [source, quoted(`: ${reason}`, "muted")]);
  const summary = toned("warn", `Skipped ${count(skipped.length, "input")}`);
  return [{ type: "fold", open: true, summary, blocks: [{ type: "list", items }] }];
}
