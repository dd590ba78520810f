import { forksView, suspectView } from "../../features/forks/view.ts";
import { hintListView, hintTestView } from "../../features/hints/view.ts";

export const liveViews = {
  hints: hintListView,
  "hint-test": hintTestView,
  forks: forksView,
  suspect: suspectView,
};
