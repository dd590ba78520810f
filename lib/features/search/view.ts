import { count } from "../../model/text.ts";
import { type Block, named, quoted, stepLink } from "../../render/blocks.ts";
import { skippedBlocks } from "../../render/skipped.ts";
import type { SearchResult } from "./types.ts";

export function searchView({ matches, more, skipped }: SearchResult): Block[] {
  const rows = matches.map(({ snippet: [before, match, after], ...found }) => [
    named(found.trajectory),
    stepLink(found, `step ${found.step}`),
    found.from,
    [quoted(before, "muted"), quoted(match, "strong"), quoted(after, "muted")],
  ]);
  const columns = ["run", "step", "from", "text"].map((title) => ({ title }));
  const text = more
    ? `The first ${matches.length} steps that match`
    : count(matches.length, "step matches", "steps match");
  return [
    { type: "heading", text },
    ...rows.length ? [{ type: "table" as const, columns, rows }] : [],
    ...skippedBlocks(skipped),
  ];
}

export const views = { search: searchView };
