import { annotationView, motifTestView } from "../../features/annotations/view.ts";
import { motifInputView } from "../../features/motifs/input_view.ts";
import { motifListView } from "../../features/motifs/list_view.ts";
import { minedView } from "../../features/mine/view.ts";
import { scanView } from "../../features/scan/view.ts";
import { skillListView, skillScanView, skillView } from "../../features/skills/view.ts";

export const motifViews = {
  annotation: annotationView,
  mined: minedView,
  "motif-input": motifInputView,
  "motif-test": motifTestView,
  motifs: motifListView,
  scan: scanView,
  skill: skillView,
  skills: skillListView,
  "skill-scan": skillScanView,
};
