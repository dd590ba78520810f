import type { SavedBaseline } from "../side.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { problemBlocks } from "../../scan/view.ts";
import { runDiffView } from "./run_diff.ts";
import { setDiffView } from "./set_diff.ts";

function baselineView(baseline: SavedBaseline): Block[] {
  const { path, runs, motifs } = baseline;
  const judged = runs.filter(({ success }) => success !== undefined);
  const outcomes = judged.length
    ? `${judged.filter(({ success }) => success).length} of ${judged.length} succeeded.`
    : toned("warn", "None has an outcome, so success cannot be compared.");
  return [
    block.callout("good", `Saved a baseline of ${count(runs.length, "run")} to ${path}`),
    block.text([
      outcomes,
      ` It holds counts for ${count(motifs.length, "motif")}, and none of the runs' text.`,
    ]),
    ...problemBlocks(baseline),
  ];
}

export const views = { "run-diff": runDiffView, "set-diff": setDiffView, baseline: baselineView };
