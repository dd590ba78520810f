import { Buffer } from "node:buffer";
import { globSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { statOf } from "../../load/folder.ts";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { asObject } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import type { Privacy } from "../../render/clean.ts";
import { resultIds } from "../../store/experiments.ts";
import { storeFolder } from "../../store/project.ts";
import { writeAtomically } from "../../store/files.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { motifs } from "../common/motif_options.ts";
import { checkOptions, flag, localPath, optionsFor, toggle } from "../common/options.ts";
import { collectRuns } from "../common/runs.ts";
import { explain } from "../explain/explain.ts";
import type { Experiment } from "../replay/types.ts";
import { scanMotif, type ScanOptions, scanOptions } from "../scan/scan.ts";
import type { Report } from "./view.ts";

/** Options of {@link writeReport}. */
export interface ReportOptions extends ScanOptions {
  /** The page's title. */
  title?: string;
  /** False leaves out all prompts and outputs. */
  text?: boolean;
  /** The file to write. Defaults to `hindcast-report.html`, or to a notebook's name with `.html`. */
  out?: string;
  /** The motifs to look for. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** False leaves out a notebook's code. */
  code?: boolean;
  /** Has every run, step and output whole, whatever the size. */
  full?: boolean;
}

export const reportOptions = scanOptions.extend({
  out: flag("-o, --out <file>", "the page to write (default: hindcast-report.html)", localPath),
  title: flag("<text>", "the page's title"),
  motifs,
  text: toggle("leave out all prompts and outputs", "--no-text"),
  code: toggle("leave out a notebook's code", "--no-code"),
  full: toggle("keep every run, step and output whole, past the limit of 5 MB"),
});

/** A report holds the steps behind all its findings, so it may be larger than a display, but it must fit in a mail. */
const MOST_BYTES = 5_000_000;

function budgetOf({ full }: ReportOptions): number {
  return full ? Infinity : MOST_BYTES;
}

interface Page {
  html: string;
  skipped?: Skipped[];
  warnings?: string[];
}

async function pageOfNotebook(path: string, options: ReportOptions, privacy: Privacy): Promise<Page> {
  const [{ readNotebook }, { notebookPage, notebookWarnings }] = await Promise.all([
    import("../notebook/file.ts"),
    import("./notebook_page.ts"),
  ]);
  const title = options.title ?? basename(path, ".ipynb");
  const notebook = readNotebook(path);
  return {
    html: notebookPage(title, notebook, { ...privacy, code: options.code, folder: dirname(path) }),
    warnings: notebookWarnings(notebook, relative(options.cwd ?? ".", path)),
  };
}

async function pageOfRuns(source: Runs, options: ReportOptions, privacy: Privacy): Promise<Page> {
  const [{ reportPage }, { findingsPage }, { runs, skipped }] = await Promise.all([
    import("../../render/html/report.ts"),
    import("./findings.ts"),
    collectRuns(source, { onProgress: notebookProgress(), ...options }),
  ]);
  if (runs.length === 0) {
    const why = skipped.length ? ` ${skipped[0].source}: ${skipped[0].reason}` : "";
    throw new HindcastError(`There are no runs to report on.${why}`);
  }
  const scanned = await scanMotif(runs, options.motifs, optionsFor(scanOptions, options));
  const scan = { ...scanned, skipped: [...new Set([...skipped, ...scanned.skipped])] };
  const hasFailures = runs.length > 1 && runs.some(({ outcome }) => outcome?.success === false);
  // A judge is there for the motifs that ask in words, and the scan has asked it.
  const explanation = hasFailures
    ? await explain(runs, { cwd: options.cwd, withReplays: options.withReplays })
    : undefined;
  const title = options.title ?? `Report on ${count(runs.length, "run")}`;
  const content = await findingsPage(runs, scan, explanation, options);
  return { html: reportPage(title, content, { ...privacy, budget: budgetOf(options) }), skipped };
}

/** The experiment that a source is or names: as `experiment:<id>`, or by its whole id alone. */
async function experimentIn(
  source: Runs | Experiment,
  options: ReportOptions,
): Promise<Experiment | undefined> {
  if (typeof source !== "string") {
    return asObject(source).kind === "experiment" ? source as Experiment : undefined;
  }
  const isId = resultIds(storeFolder(options), "experiment").includes(source);
  const id = isId ? source : /^experiment:(.+)/.exec(source)?.[1];
  return id === undefined
    ? undefined
    : (await import("../replay/saved.ts")).loadExperiment(id, { cwd: options.cwd });
}

async function pageOfExperiment(
  experiment: Experiment,
  options: ReportOptions,
  privacy: Privacy,
): Promise<Page> {
  const [{ reportPage }, { experimentBlocks }] = await Promise.all([
    import("../../render/html/report.ts"),
    import("./experiment_page.ts"),
  ]);
  const title = options.title ?? `${experiment.best ? "A fix for" : "Experiment on"} ${experiment.motif}`;
  const blocks = experimentBlocks(experiment);
  return { html: reportPage(title, { blocks }, { ...privacy, budget: budgetOf(options) }) };
}

/** A page may take the place of a page, and of nothing else. */
function checkTarget(path: string): void {
  const found = statOf(path);
  if (found?.isDirectory) throw new HindcastError(`${path} is a folder. Name a .html file.`);
  if (/\.x?html?$/i.test(path)) return;
  if (
    found?.isFile && found.size > 0 && !readFileSync(path, "utf8").includes("<footer>Made with Hindcast.")
  ) {
    throw new HindcastError(`A report would overwrite ${path}. Name a .html file.`);
  }
  if (/\.(ipynb|jsonl?|gz|md|pdf)$/i.test(path)) {
    throw new HindcastError(`A report is HTML, which ${path} would hide. Name a .html file.`);
  }
}

/** The motifs that are code were named by a person, where the others may be named after what runs said. */
function writtenMotifs({ motifs, cwd }: ReportOptions): Set<string> {
  const files = globSync("motifs/*/motif.ts", { cwd: storeFolder({ cwd }) }).map((file) =>
    basename(dirname(file))
  );
  const given = [motifs].flat().map(asObject).flatMap(({ name, detect }) => detect ? String(name) : []);
  return new Set([...files, ...given]);
}

/**
 * Writes one self-contained page. A report on runs opens with why they fail and what the motifs found, and links each finding to
 * its step. A report on an experiment has the cause, the fix as a diff, the verdict, and replies before and
 * after. A report on a notebook holds its prose, maths, local images and saved outputs; an image on the web
 * becomes a link.
 *
 * Unless `full` is set, a report on runs stays under 5 MB. It takes the runs of its examples first, six of them
 * in full, and then other runs around their findings while there is room.
 *
 * @param source Runs, a session's name, an experiment or its id, or the path of a `.ipynb` file.
 *
 * @example
 * ```ts
 * import { writeReport } from "@hindcast/toolkit";
 *
 * const messages = [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }];
 * const { path } = await writeReport(messages, { out: "greeting.html", text: false });
 * console.log(path);
 * ```
 */
export async function writeReport(source: Runs | Experiment, options: ReportOptions = {}): Promise<Report> {
  options = checkOptions(options, reportOptions);
  const { cwd = ".", text } = options;
  const notebook = typeof source === "string" && source.endsWith(".ipynb") ? resolve(cwd, source) : undefined;
  const path = resolve(cwd, options.out ?? notebook?.replace(/ipynb$/, "html") ?? "hindcast-report.html");
  checkTarget(path);
  const privacy = { redact: await projectRedactor(options), text, ownNames: writtenMotifs(options) };
  const experiment = await experimentIn(source, options);
  const { html, skipped = [], warnings = [] } = experiment
    ? await pageOfExperiment(experiment, options, privacy)
    : await (notebook
      ? pageOfNotebook(notebook, options, privacy)
      : pageOfRuns(source as Runs, options, privacy));
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, html, 0o644);
  const report: Report = { kind: "report", path, bytes: Buffer.byteLength(html), skipped, warnings };
  return displayable(report, options, () => import("./view.ts"));
}
