import { Buffer } from "node:buffer";
import { mkdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { statOf } from "../../load/folder.ts";
import { HindcastError } from "../../model/error.ts";
import { aBoolean, aString, checkedOptions } from "../../model/option_check.ts";
import type { Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import { writeAtomically } from "../../store/files.ts";
import type { Privacy } from "../../render/clean.ts";
import type { Report } from "../notebook/view.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import type { Runs } from "../load/load.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { MOTIFS, SCAN, SHOW } from "../common/option_types.ts";
import { collectRuns } from "../common/runs.ts";
import { scanMotif, type ScanOptions } from "../scan/scan.ts";
import { projectRedactor } from "../../load/project_redactor.ts";
import { suspectsOf } from "../inspect/inspect.ts";
import type { HtmlOptions } from "./show.ts";

/** Options of {@link writeReport}. */
export interface ReportOptions extends HtmlOptions, ScanOptions {
  /** The file to write. Defaults to `hindcast-report.html`, or to a notebook's name with `.html`. */
  out?: string;
  /** The motifs to look for. Defaults to the bundled ones. */
  motifs?: MotifSource | readonly MotifSource[];
  /** False leaves out a notebook's code. */
  code?: boolean;
}

/** A report holds the steps behind all its findings, so it may be larger than a display, but it must fit in a mail. */
const BUDGET = 5_000_000;

interface Page {
  html: string;
  skipped: Skipped[];
}

async function pageOfNotebook(path: string, options: ReportOptions, privacy: Privacy): Promise<Page> {
  const [{ readNotebook }, { notebookPage }] = await Promise.all([
    import("../notebook/file.ts"),
    import("./notebook_page.ts"),
  ]);
  const title = options.title ?? basename(path, ".ipynb");
  return { html: notebookPage(title, readNotebook(path), { ...privacy, code: options.code }), skipped: [] };
}

async function pageOfRuns(source: Runs, options: ReportOptions, privacy: Privacy): Promise<Page> {
  const [{ reportPage }, { findingsBlocks }, { runs, skipped }] = await Promise.all([
    import("../../render/html/report.ts"),
    import("./view.ts"),
    collectRuns(source, { onProgress: notebookProgress(), ...options }),
  ]);
  if (runs.length === 0) {
    throw new HindcastError(
      `There are no runs to report on.${skipped.length ? ` ${skipped[0].source}: ${skipped[0].reason}` : ""}`,
    );
  }
  const scan = { ...await scanMotif(runs, options.motifs, options), skipped };
  const marked = runs.length === 1
    ? [{ ...runs[0], suspects: await suspectsOf(runs[0], scan.hits, options) }]
    : runs;
  const title = options.title ?? `Report on ${count(runs.length, "run")}`;
  return { html: reportPage(title, findingsBlocks(marked, scan), { ...privacy, budget: BUDGET }), skipped };
}

/**
 * Writes one self-contained page. A report on runs opens with what the motifs found, and links each finding to
 * its step. A report on a notebook holds its prose and its saved outputs.
 *
 * @param source Runs, a session's name, or the path of a `.ipynb` file.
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
export async function writeReport(source: Runs, options: ReportOptions = {}): Promise<Report> {
  options = checkedOptions(options, {
    ...SCAN,
    ...SHOW,
    ...MOTIFS,
    title: aString,
    out: aString,
    code: aBoolean,
  });
  const { cwd = ".", text } = options;
  const notebook = typeof source === "string" && source.endsWith(".ipynb") ? resolve(cwd, source) : undefined;
  const path = resolve(cwd, options.out ?? notebook?.replace(/ipynb$/, "html") ?? "hindcast-report.html");
  if (/\.(ipynb|jsonl?|gz)$/.test(path)) {
    throw new HindcastError(`A report would overwrite data in ${path}. Name a .html file.`);
  }
  if (statOf(path)?.isDirectory) throw new HindcastError(`${path} is a folder. Name a .html file.`);
  const privacy = { redact: await projectRedactor(options), text };
  const { html, skipped } =
    await (notebook ? pageOfNotebook(notebook, options, privacy) : pageOfRuns(source, options, privacy));
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, html, 0o644);
  return displayable<Report>({ kind: "report", path, bytes: Buffer.byteLength(html), skipped }, options);
}
