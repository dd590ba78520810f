import { baselineView } from "./baseline.ts";
import { runDiffView } from "./run_diff.ts";
import { setDiffView } from "./set_diff.ts";

export const views = { "run-diff": runDiffView, "set-diff": setDiffView, baseline: baselineView };
