import type { Diff } from "../types.ts";
import { type Block, toned } from "../../../render/blocks.ts";
import { motifErrorBlocks } from "../../scan/view.ts";
import { skippedBlocks } from "../../../render/skipped.ts";
import { warningBlocks } from "../../../render/warnings.ts";
import { diffVerdict } from "./wording.ts";

/** Puts the verdict where the eye lands: at the top of a page, and at the bottom of a terminal. */
export function diffFrame(diff: Diff, body: Block[]): Block[] {
  const notes = [...diff.unchecked ? [toned("warn", diff.unchecked)] : [], ...diff.notes];
  const noteBlocks: Block[] = [{ type: "heading", text: "What this does not show" }, {
    type: "list",
    items: notes,
  }];
  const tone = diff.failed ? "bad" : diff.material ? "warn" : "good";
  const verdict = { type: "callout", tone, text: diffVerdict(diff) } as const;
  return [
    { ...verdict, only: "page" },
    ...body,
    ...notes.length ? noteBlocks : [],
    ...motifErrorBlocks(diff.errors),
    ...warningBlocks(diff.warnings),
    ...skippedBlocks(diff.skipped),
    { ...verdict, only: "terminal" },
  ];
}
