import { isObject } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import { aString, checkedOptions } from "../../model/option_check.ts";
import { isTrajectory } from "../../model/steps.ts";
import { type ScanResult, summarizeScan } from "../../motif/summary.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY, displayOf } from "../common/display.ts";
import { SHOW } from "../common/option_types.ts";
import { projectRedactor } from "../../load/project_redactor.ts";
import { withHits } from "../inspect/inspect.ts";

/** Options of {@link show}. */
export interface ShowOptions extends ProjectOptions {
  /** False leaves out all prompts and outputs. */
  text?: boolean;
}

/** Options of {@link toHtml}. */
export interface HtmlOptions extends ShowOptions {
  /** The page's title. */
  title?: string;
}

function isResult(value: unknown): boolean {
  return isTrajectory(value) || (isObject(value) && "kind" in value);
}

function isScan(value: unknown): value is ScanResult {
  return isObject(value) && value.kind === "scan";
}

/** A scan whose hits or runs were filtered, with the counts and examples of what is left. */
function recounted(scan: ScanResult): ScanResult {
  const { runs, hits, motifs, skipped, errors } = scan;
  const counted = motifs.reduce((sum, motif) => sum + motif.hits, 0);
  if (counted === hits.length && motifs.every(({ share }) => share.of === runs.length)) return scan;
  const names = new Set(motifs.map(({ name }) => name));
  const hitsOf = Map.groupBy(hits.filter(({ motif }) => names.has(motif)), ({ trajectory }) => trajectory);
  const scans = runs.map((run) => ({ run, hits: hitsOf.get(run.id) ?? [], errors: [] }));
  return { ...scan, ...summarizeScan(scans, motifs, skipped, errors) };
}

/** Gives each run its hits: those of the scans that are shown with it, else those of the bundled motifs. */
export async function markedRuns(
  value: unknown,
  options: ProjectOptions,
  scans: ScanResult[] = [],
): Promise<unknown> {
  if (Array.isArray(value) && !("kind" in value)) {
    const all = [...scans, ...value.filter(isScan)];
    const items = await Promise.all(value.map((item) => markedRuns(item, options, all)));
    return Object.assign(items, "skipped" in value && { skipped: value.skipped });
  }
  const fields = isObject(value) && !("kind" in value) ? Object.values(value) : [];
  if (fields.length > 0 && fields.flat().every(isResult)) return markedRuns(fields, options, scans);
  if (isScan(value)) return recounted(value);
  if (!isTrajectory(value) || "hits" in value) return value;
  const own = scans.filter(({ runs }) => runs.some(({ id }) => id === value.id));
  const hits: Hit[] = own.flatMap((scan) => scan.hits.filter(({ trajectory }) => trajectory === value.id));
  // With some of its steps filtered out, a run would seem to have mistakes that it has not.
  const isWhole = value.steps.every(({ index }, at) => index === at);
  return own.length || !isWhole ? { ...value, hits } : withHits(value, options);
}

/**
 * Makes a value show itself in a notebook. Results do so already; this serves what has lost its display through
 * a spread or a filter, such as some of a run's steps, and shows several results in one cell.
 *
 * @param value A run, a step, a result or a part of one such as its hits, flat rows, or a list of any of these.
 *
 * @example
 * ```ts
 * import { loadTrajectory, show } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }]);
 * show(run.steps.filter((step) => step.role === "assistant"));
 * ```
 */
export function show(value: unknown, options: ShowOptions = {}): object {
  options = checkedOptions(options, SHOW);
  return { [DISPLAY]: () => displayOf(value, options) };
}

/**
 * One self-contained page, with no script and no secrets, that makes no network request. It stays under 1 MB
 * by summarising, and says what it left out.
 *
 * @param results A run, a result, or a list of any mix of them. A cited step is linked if its run is among them.
 *
 * @example
 * ```ts
 * import { loadTrajectory, scanMotif, toHtml } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }]);
 * const page = await toHtml([await scanMotif(run), run], { title: "Greeting" });
 * console.log(page.length);
 * ```
 */
export async function toHtml(results: unknown, options: HtmlOptions = {}): Promise<string> {
  options = checkedOptions(options, { ...SHOW, title: aString });
  const [{ reportPage }, { pageBlocks }] = await Promise.all([
    import("../../render/html/report.ts"),
    import("./view.ts"),
  ]);
  const blocks = pageBlocks(await markedRuns(results, options));
  return reportPage(options.title ?? "Hindcast report", blocks, {
    redact: await projectRedactor(options),
    text: options.text,
  });
}
