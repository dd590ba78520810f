import type { Block } from "../../../render/blocks.ts";
import { toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { problemBlocks } from "../../scan/view.ts";
import type { Diff } from "../types.ts";
import { diffVerdict } from "./wording.ts";

/** Puts the verdict where the eye lands: at the top of a page, and at the bottom of a terminal. */
export function diffFrame(diff: Diff, body: block.Parts): Block[] {
  const notes = [...diff.unchecked ? [toned("warn", diff.unchecked)] : [], ...diff.notes];
  const tone = diff.failed ? "bad" : diff.material ? "warn" : "good";
  const verdict = { type: "callout", tone, text: diffVerdict(diff) } as const;
  return block.all(
    { ...verdict, only: "page" },
    body,
    notes.length && [block.heading("What this does not show"), block.list(notes)],
    problemBlocks(diff, diff.warnings),
    { ...verdict, only: "terminal" },
  );
}
