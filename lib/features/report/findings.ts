import { listingOf } from "../../model/listing.ts";
import type { Hit } from "../../model/motif.ts";
import { focusedSteps } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted, type StepLink, type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { citationsIn } from "../../render/citations.ts";
import type { ReportContent, RunSection } from "../../render/html/report.ts";
import { linesOfEntry } from "../../render/kept_entries.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { unmarked } from "../explain/unmarked.ts";
import { reasonLine } from "../grid/wording.ts";
import type { Explanation } from "../explain/types.ts";
import { explanationView } from "../explain/view.ts";
import { suspectsOf } from "../inspect/inspect.ts";
import type { MarkedRun } from "../inspect/view/marks.ts";
import { runView } from "../inspect/view/run.ts";
import { entriesOf, type Transcribed } from "../inspect/view/transcript.ts";
import { listView } from "../list/view.ts";
import { problemBlocks, scanHeadline, scanView } from "../scan/view.ts";

const MOST_IN_FULL = 6;

/** Options of a page of runs. */
export interface PageOptions extends ProjectOptions {
  /** Has every run in full. */
  full?: boolean;
}

/** The turns with findings or citations, each with the one before it and the one after. */
function aroundFindings(run: MarkedRun & Transcribed, cited: Set<number>): Block {
  const wanted = cited.union(new Set(run.hits?.map(({ step }) => step)));
  const entries = entriesOf(run, focusedSteps(run));
  const holds = entries.map((entry) => linesOfEntry(entry).some(({ step }) => wanted.has(step.step)));
  return {
    type: "transcript",
    entries: entries.filter((_, at) => holds[at - 1] || holds[at] || holds[at + 1]),
  };
}

function runSummary({ id, outcome, hits = [], task = "", taskId }: MarkedRun): Text {
  return [
    toned("strong", id),
    outcome?.success === false ? toned("bad", " failed") : "",
    hits.length ? toned("warn", ` ${count(hits.length, "finding")}`) : "",
    quoted(` ${taskId === undefined ? "" : `${taskId}: `}${excerpt(task, 80)}`, "muted"),
    outcome?.success === false && outcome.reason ? quoted(` ${reasonLine(outcome.reason, 80)}`, "bad") : "",
  ];
}

function stepsByRun(links: StepLink[]): Map<string, Set<number>> {
  const steps = new Map<string, Set<number>>();
  for (const { trajectory, step } of links) steps.getOrInsertComputed(trajectory, () => new Set()).add(step);
  return steps;
}

/** First come the runs that `findings` cite in plain sight, in that order, and then those with the most hits. */
export async function runSections(
  runs: MarkedRun[],
  findings: Block[],
  { cwd, full }: PageOptions,
): Promise<RunSection[]> {
  const [headline, cited] = [false, true].map((folded) => stepsByRun(citationsIn(findings, { folded })));
  const places = new Map([...headline.keys()].map((id, place) => [id, place]));
  const placeOf = ({ id }: MarkedRun) => places.get(id) ?? places.size;
  const hitsOf = ({ hits = [] }: MarkedRun) => hits.length;
  const ranked = runs.toSorted((a, b) => placeOf(a) - placeOf(b) || hitsOf(b) - hitsOf(a));
  const sections: RunSection[] = [];
  for (const [at, run] of ranked.entries()) {
    const inFull = full || at < MOST_IN_FULL;
    if (!inFull && hitsOf(run) === 0 && !cited.has(run.id)) continue;
    const suspects = run.suspects ?? (inFull ? await suspectsOf(run, { cwd }) : undefined);
    const shown = { ...run, suspects, cited: headline.get(run.id) };
    const body = () => inFull ? runView(shown) : aroundFindings(shown, cited.get(run.id) ?? new Set());
    const blocks = () => [block.fold(runSummary(run), body())];
    sections.push({ trajectory: run.id, inFull, isHeadline: headline.has(run.id), blocks });
  }
  return sections;
}

/** The steps that causes cite, so that the page holds them. A motif's cause has its hits already. */
function causeHits({ causes = [] }: Partial<Explanation> = {}): Hit[] {
  return causes.flatMap(({ basis, runs }, at) =>
    basis === "motif" ? [] : runs.map(({ trajectory, key, step, why }): Hit => (
      { trajectory, key, step, motif: `cause ${at + 1}`, severity: "error", note: unmarked(why) }
    ))
  );
}

/** A report on runs: what was found, then the runs that it was found in. */
export async function findingsPage(
  runs: Trajectory[],
  scan: ScanResult,
  explanation: Explanation | undefined,
  options: PageOptions,
): Promise<ReportContent> {
  const hitsOf = Map.groupBy([...causeHits(explanation), ...scan.hits], ({ trajectory }) => trajectory);
  const marked = runs.map((run) => ({ ...run, hits: hitsOf.get(run.id) ?? [] }));
  if (runs.length === 1) {
    // The view of one run has its own table of findings, and a timeline.
    const run = { ...marked[0], suspects: await suspectsOf(runs[0], options) };
    return { blocks: [...scanHeadline(scan), ...runView(run), ...problemBlocks(scan)] };
  }
  const findings = block.all(
    explanation && [explanationView({ ...explanation, errors: [], skipped: [] }), block.heading("Motifs")],
    scanView(scan),
  );
  return {
    blocks: [...findings, block.heading("Runs"), ...listView(listingOf(runs))],
    sections: await runSections(marked, findings, options),
    runs: runs.length,
  };
}
