import type { Skipped } from "../../model/result.ts";
import { groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";

/** A page that was written. */
export interface Report {
  /** Always `report`. */
  kind: "report";
  /** The page's file. */
  path: string;
  /** Its size. */
  bytes: number;
  /** The inputs that did not load. */
  skipped: Skipped[];
  /** What the page lacks, such as the results of a notebook that was not run. */
  warnings: string[];
}

function reportView({ path, bytes, skipped, warnings }: Report): Block[] {
  const size = toned("muted", ` (${groupDigits(bytes / 1000)} kB)`);
  return [
    ...skippedBlocks(skipped),
    ...warnings.map((text) => block.callout("warn", text)),
    block.text(["Wrote ", toned("strong", path), size]),
  ];
}

export const views = { report: reportView };
