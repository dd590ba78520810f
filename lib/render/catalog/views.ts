import { extractView } from "../../features/extract/view.ts";
import { labelsView } from "../../features/label/view.ts";
import { listView } from "../../features/list/view.ts";
import { sessionListView, sessionView } from "../../features/session/view.ts";
import { statsView } from "../../features/stats/view.ts";

export const catalogViews = {
  extract: extractView,
  labels: labelsView,
  runs: listView,
  session: sessionView,
  sessions: sessionListView,
  stats: statsView,
};
