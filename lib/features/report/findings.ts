import { listingOf } from "../../model/listing.ts";
import type { Hit } from "../../model/motif.ts";
import { focusedSteps } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import type { ScanResult } from "../../motif/summary.ts";
import { type Block, quoted, toned } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { reasonLine } from "../grid/wording.ts";
import type { Explanation } from "../explain/types.ts";
import { explanationView } from "../explain/view.ts";
import type { MarkedRun } from "../inspect/view/marks.ts";
import { runView } from "../inspect/view/run.ts";
import { transcriptOf } from "../inspect/view/transcript.ts";
import { listView } from "../list/view.ts";
import { problemBlocks, scanView } from "../scan/view.ts";

/** A page of many runs has room for this many in full, and for the findings of this many. */
const MOST_IN_FULL = 6;
const MOST_IN_PART = 500;

/** The steps with findings, each with the two before it and the one after. */
function aroundFindings(run: MarkedRun): Block {
  const hits = run.hits ?? [];
  const near = new Set(hits.flatMap(({ step }) => [step - 2, step - 1, step, step + 1]));
  const steps = focusedSteps(run).filter(({ index }) => near.has(index));
  return transcriptOf(run, steps);
}

function runFold(run: MarkedRun, inFull: boolean): Block {
  const { id, outcome, hits = [], task = "" } = run;
  const summary = [
    toned("strong", id),
    outcome?.success === false ? toned("bad", " failed") : "",
    hits.length ? toned("warn", ` ${count(hits.length, "hit")}`) : "",
    quoted(` ${run.taskId === undefined ? "" : `${run.taskId}: `}${excerpt(task, 80)}`, "muted"),
    outcome?.success === false && outcome.reason ? quoted(` ${reasonLine(outcome.reason, 80)}`, "bad") : "",
  ];
  return block.fold(summary, inFull ? runView(run) : [aroundFindings(run)]);
}

/** Those with the most findings come first. */
export function runFolds(runs: MarkedRun[]): Block[] {
  const findings = (run: MarkedRun) => run.hits?.length ?? 0;
  const ranked = runs.toSorted((a, b) => findings(b) - findings(a));
  const shown = ranked.filter((run, at) => at < MOST_IN_FULL || (findings(run) > 0 && at < MOST_IN_PART));
  return block.all(
    block.heading("Steps"),
    block.remarks([
      shown.length > MOST_IN_FULL &&
      `The first ${MOST_IN_FULL} are here in full, and the rest only around their findings.`,
      shown.length < runs.length && `The steps of ${count(runs.length - shown.length, "run")} were left out.`,
    ]),
    shown.map((run, at) => runFold(run, at < MOST_IN_FULL)),
  );
}

/** The steps that causes cite, so that the page holds them. A motif's cause has its hits already. */
function causeHits({ causes = [] }: Partial<Explanation> = {}): Hit[] {
  return causes.flatMap(({ basis, runs }, at) =>
    basis === "motif" ? [] : runs.map(({ trajectory, key, step, why }): Hit => (
      { trajectory, key, step, motif: `cause ${at + 1}`, severity: "error", note: why.replaceAll("`", "") }
    ))
  );
}

/** A report on runs: what was found, then the runs that it was found in. */
export function findingsBlocks(runs: MarkedRun[], scan: ScanResult, explanation?: Explanation): Block[] {
  const hitsOf = Map.groupBy([...causeHits(explanation), ...scan.hits], ({ trajectory }) => trajectory);
  const marked = runs.map((run) => ({ ...run, hits: hitsOf.get(run.id) ?? [] }));
  if (runs.length > 1) {
    const causes = explanation
      ? [...explanationView({ ...explanation, errors: [], skipped: [] }), block.heading("Motifs")]
      : [];
    return [
      ...causes,
      ...scanView(scan),
      block.heading("Runs"),
      ...listView(listingOf(runs)),
      ...runFolds(marked),
    ];
  }
  // The view of one run has its own table of findings, and a timeline.
  const [headline] = scanView(scan);
  return [headline, ...runView(marked[0]), ...problemBlocks(scan)];
}
