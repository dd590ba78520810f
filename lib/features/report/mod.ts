export type { NotebookRun, Report, StarterNotebook } from "../notebook/view.ts";
export type { RunInspection } from "../inspect/view/run.ts";
export type { SearchMatch, SearchResult } from "../search/view.ts";
export type { StepInspection } from "../inspect/view/step.ts";
export type { StepsInspection } from "../inspect/view/transcript.ts";
export { chart } from "./chart.ts";
export { type InspectOptions, inspectRun } from "../inspect/inspect.ts";
export {
  createNotebook,
  type CreateNotebookOptions,
  runNotebook,
  type RunNotebookOptions,
} from "../notebook/notebook.ts";
export { type SearchOptions, searchRuns } from "../search/search.ts";
export { type HtmlOptions, show, type ShowOptions, toHtml } from "./show.ts";
export { type ReportOptions, writeReport } from "./write.ts";
