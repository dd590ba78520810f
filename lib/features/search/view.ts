import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { named, quoted, stepLink } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import type { SearchResult } from "./types.ts";

export function matchTable(matches: SearchResult["matches"]): Block {
  const rows = matches.map(({ snippet: [before, match, after], ...found }) => [
    named(found.trajectory),
    stepLink(found, `step ${found.step}`),
    found.from,
    [quoted(before, "muted"), quoted(match, "strong"), quoted(after, "muted")],
  ]);
  return block.table({ run: "left", step: "left", from: "left", text: "left" }, rows);
}

function searchView({ matches, more, skipped }: SearchResult): Block[] {
  const text = more
    ? `The first ${matches.length} steps that match`
    : count(matches.length, "step matches", "steps match");
  return block.all(
    block.heading(text),
    matchTable(matches),
    skippedBlocks(skipped),
  );
}

export const views = { search: searchView };
