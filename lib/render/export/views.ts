import { exportView } from "../../features/export/view.ts";
import { notebookRunView, reportView, starterView } from "../../features/notebook/view.ts";

export const exportViews = {
  export: exportView,
  report: reportView,
  notebook: starterView,
  "notebook-run": notebookRunView,
};
