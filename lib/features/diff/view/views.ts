import { baselineView } from "./baseline.ts";
import { runDiffView } from "./run_diff.ts";
import { setDiffView } from "./set_diff.ts";
import { traceView } from "../../trace/view.ts";

export const compareViews = {
  trace: traceView,
  "run-diff": runDiffView,
  "set-diff": setDiffView,
  baseline: baselineView,
};
