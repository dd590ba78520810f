import * as z from "zod";
import { projectRedactor } from "../../load/project.ts";
import { isObject } from "../../model/json.ts";
import { ownId } from "../../model/run_name.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY, displayOf } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { markRuns, suspectsOf } from "../inspect/inspect.ts";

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

const showOptions = projectOptions.extend({ text: z.boolean().optional() });

function isResult(value: unknown): boolean {
  return isTrajectory(value) || (isObject(value) && "kind" in value);
}

/** A list that is a result in itself, such as that of chapters, has a kind. */
function isList(value: unknown): value is unknown[] {
  return Array.isArray(value) && !("kind" in value);
}

function isScan(value: unknown): value is ScanResult {
  return isObject(value) && value.kind === "scan";
}

/** An object of results, such as `{ scan, run }`, stands for the list of them. */
function listed(value: unknown): unknown {
  if (isList(value)) {
    return Object.assign(value.map(listed), "skipped" in value && { skipped: value.skipped });
  }
  const fields = isObject(value) && !("kind" in value) ? Object.values(value) : [];
  // What `Object.groupBy` gives has no prototype, and its names matter.
  const isNamed = fields.length > 0 && Object.getPrototypeOf(value) !== null && fields.flat().every(isResult);
  return isNamed ? listed(fields) : value;
}

/** Copies of one run share a key, to which a scan adds `~n`, so their ids have to tell them apart. */
function isSameRun(scanned: Pick<Trajectory, "id" | "key" | "source">, run: Trajectory): boolean {
  return scanned.key.split("~")[0] === run.key?.split("~")[0] && ownId(scanned) === ownId(run);
}

/** Gives each run its hits: those of the scans that are shown with it, else those of the project's motifs. */
async function withHits(given: unknown, options: ProjectOptions): Promise<unknown> {
  const value = listed(given);
  const items: unknown[] = [value].flat(Infinity);
  const scans = items.filter(isScan);
  const scanned = (run: Trajectory) => scans.filter(({ runs }) => runs.some((each) => isSameRun(each, run)));
  const marked = await markRuns(items.filter(isTrajectory).filter((run) => !scanned(run).length), options);
  const [alone, second] = items.filter(isTrajectory);
  const suspects = alone && !second && !marked.has(alone) ? await suspectsOf(alone, options) : undefined;
  const mark = (item: unknown): unknown => {
    if (isList(item)) return Object.assign(item, item.map(mark));
    if (!isTrajectory(item) || "hits" in item) return item;
    const { id } = scanned(item)[0]?.runs.find((each) => isSameRun(each, item)) ?? item;
    const hits = scanned(item).flatMap((scan) => scan.hits)
      .filter((hit) => isSameRun({ ...hit, id: hit.trajectory }, item));
    return marked.get(item) ?? { ...item, id, hits, suspects };
  };
  return mark(value);
}

/**
 * Makes a value show itself in a notebook. Results do so already; this serves what has lost its display through
 * a spread or a filter, such as some of a run's steps, and shows several results in one cell.
 *
 * @param value A run, a step, a result or a part of one such as its hits, flat rows, or a list or a map of any of these.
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
  options = checkOptions(options, showOptions);
  return {
    async [DISPLAY]() {
      // A list of runs shows as a table, which needs no scan.
      const shown = Array.isArray(value) && value.every(isTrajectory)
        ? value
        : await withHits(value, options);
      return displayOf((await import("./blocks.ts")).anyBlocks(shown), options);
    },
  };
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
  options = checkOptions(options, showOptions.extend({ title: z.string().optional() }));
  const [{ reportPage }, { pageContent }] = await Promise.all([
    import("../../render/html/report.ts"),
    import("./blocks.ts"),
  ]);
  const content = await pageContent(await withHits(results, options), options);
  const privacy = { redact: await projectRedactor(options), text: options.text };
  return reportPage(options.title ?? "Hindcast report", content, privacy);
}
