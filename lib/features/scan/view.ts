import type { Hit, Severity } from "../../model/motif.ts";
import { runArgument } from "../../model/run_name.ts";
import { severities } from "../../model/severity.ts";
import { count, excerpt } from "../../model/text.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { type MotifSummary, type ScanResult, summarizeScan } from "../../motif/summary.ts";
import type { Axis, Block } from "../../render/blocks.ts";
import { counted, named, quoted, stepNumber, type Text, type Tone, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dollars, percent } from "../../render/format.ts";
import { skippedBlocks, warningBlocks } from "../../render/left_out.ts";
import { sum } from "../../stats/mean.ts";
import { motifJudgeBlocks } from "../common/judge_view.ts";
import { motifAliases, motifName, motifWords } from "../common/motif_name.ts";

const ERRORS_SHOWN = 10;
const FAILURES_SHOWN = 3;

export const severityTones: Record<Severity, Tone> = { error: "bad", warning: "warn", note: "muted" };

/** Why the first motif comes first, where that is more than its severity. */
function reasonToStart({ goesWithFailure, cost }: MotifSummary): string {
  if (goesWithFailure) return ": it goes with failure";
  return cost ? `: it wasted ${dollars(cost)}` : "";
}

function headline({ runs, hits, motifs, errors }: ScanResult, found: MotifSummary[]): Block {
  if (!runs.length) return block.callout("warn", "There are no runs to scan.");
  const scanned = count(runs.length, "run");
  if (!found.length) {
    const steps = count(sum(runs.map((run) => run.steps)), "step");
    const text = `Nothing found by ${
      count(motifs.length, errors.length ? "other motif" : "motif")
    } in ${scanned} (${steps}).`;
    return block.callout(errors.length ? "muted" : "good", text);
  }
  const [{ name, share }] = found;
  const runsHit = new Set(hits.map((hit) => hit.trajectory)).size;
  const where = counted(runs.length === 1 ? scanned : `${runsHit} of ${scanned}`, { hit: true });
  const reach = runs.length === 1 ? [] : [", in ", counted(count(share.runs, "run"), { motif: name })];
  const [amount, first] = [count(hits.length, "hit"), toned("strong", name)];
  const text = found.length === 1
    ? [`${amount} of `, first, " in ", where, "."]
    : [`${amount} in `, where, ". Start with ", first, ...reach, `${reasonToStart(found[0])}.`];
  const gravest = severities.find((each) => found.some(({ severity }) => severity === each))!;
  return block.callout(severityTones[gravest], text);
}

/** A motif that failed has not looked, so its failure comes before anything that the others found. */
export function scanHeadline(result: ScanResult): Block[] {
  const found = result.motifs.filter(({ hits }) => hits > 0);
  const byMotif = Map.groupBy(result.errors, ({ motif }) => motif);
  const failures = [...byMotif].slice(0, FAILURES_SHOWN).map(([motif, errors]) => {
    const [{ trajectory, message }] = errors;
    const where = trajectory === undefined
      ? "could not run"
      : `failed on ${errors.length} of ${count(result.runs.length, "run")}`;
    return block.callout("bad", [toned("strong", motif), ` ${where}`, quoted(`: ${excerpt(message, 300)}`)]);
  });
  const working = result.motifs.filter(({ name }) => !byMotif.has(name));
  const hasAnswer = found.length > 0 || working.length > 0 || failures.length === 0;
  return block.all(
    failures,
    hasAnswer && headline({ ...result, motifs: working }, found),
    motifAliases([...result.motifs.map(({ name }) => name), ...byMotif.keys()]),
  );
}

function rates(found: MotifSummary[]): Block {
  const rows = found.map(({ name, severity, share }) => (
    { label: name, tone: severityTones[severity], note: count(share.runs, "run"), ...share.rate }
  ));
  return block.intervals("Share of runs hit, with 95% intervals", "percent", rows);
}

function hitsByStep({ runs: [run], hits }: ScanResult, found: MotifSummary[]): Block {
  const lanes = found.map(({ name }) => name);
  const last = hits.reduce((last, { step }) => Math.max(last, step), run.steps - 1);
  const flags = hits.map(({ motif, step, severity }) => (
    { lane: lanes.indexOf(motif), x: step, label: severity, tone: severityTones[severity] }
  ));
  const x: Axis = { label: "step", domain: [0, last] };
  return { type: "timeline", title: "Hits by step", x, lanes, trajectory: run.id, bars: [], flags };
}

function outcomesHit({ share, failed, succeeded }: MotifSummary): string {
  if (!failed || !succeeded) return "";
  const unknown = share.runs - failed.runs - succeeded.runs;
  if (unknown === share.runs) return " with no outcome";
  const rates = [[failed, "failed"], [succeeded, "successful"]] as const;
  // Beside hits that have no outcome, "0% of the failed" would read as if the motif did no harm.
  const parts = rates.filter(([{ runs }]) => runs > 0 || unknown === 0)
    .map(([{ rate }, outcome]) => `${percent(rate.value)} of the ${outcome}`);
  return `: ${parts.join(", ")}${unknown ? `, and ${unknown} with no outcome` : ""}`;
}

function reach(motif: MotifSummary): string {
  const where = motif.share.of > 1 ? ` in ${count(motif.share.runs, "run")}` : "";
  return `${count(motif.hits, "hit")}${where}${outcomesHit(motif)}`;
}

/** What outcomes and costs say of a motif's weight. */
function weight({ goesWithFailure, cost }: MotifSummary, runs: ScanResult["runs"]): string {
  const spent = sum(runs.map((run) => run.cost ?? 0));
  return [
    goesWithFailure === true && "It is commoner in failed runs than chance would make it.",
    goesWithFailure === false &&
    "It is about as common in successful runs, or more so, and does not explain the failures.",
    cost &&
    `It wasted ${dollars(cost)}${spent >= cost ? `, ${percent(cost / spent)} of all that was spent` : ""}.`,
  ].filter(Boolean).join(" ");
}

function hitMap({ runs, hits }: ScanResult, found: MotifSummary[]): Block {
  const rows = found.map(({ name }) => name);
  const columns = runs.map(({ id }) => id);
  const columnOf = new Map(columns.map((id, column) => [id, column]));
  const cells = hits.map(({ motif, trajectory }) => (
    { row: rows.indexOf(motif), column: columnOf.get(trajectory) ?? 0 }
  ));
  return { type: "grid", title: "Hits by run", rows, columns, columnNoun: "run", cells };
}

function charts(scan: ScanResult, found: MotifSummary[]): Block[] {
  return scan.runs.length > 1 ? [rates(found), hitMap(scan, found)] : [hitsByStep(scan, found)];
}

type Evidence = Pick<Hit, "trajectory" | "step" | "note">;

export function hitTable(hits: Evidence[], withRun = true): Block {
  return block.tableOf(hits, [
    withRun && { title: "run", cell: (hit) => named(hit.trajectory) },
    { title: "step", align: "right", fit: "keep", cell: stepNumber },
    { title: "evidence", fit: "wrap", cell: (hit) => quoted(hit.note) },
  ]);
}

/** `hint` says where a terminal's reader finds them. */
export function allHitsFold(hits: Evidence[], withRun: boolean, hint: string): Block {
  return block.fold(toned("muted", `All ${count(hits.length, "hit")}`), hitTable(hits, withRun), { hint });
}

function evidence(motif: MotifSummary, hits: Hit[], { runs, motifs }: ScanResult): Block[] {
  const several = runs.length > 1;
  const first = motifs.length === 1 ? hits : several ? motif.examples : hits.slice(0, 5);
  const verdict = weight(motif, runs);
  return block.all(
    block.heading(motif.name, [
      toned(severityTones[motif.severity], motif.severity),
      "  ",
      counted(reach(motif), { motif: motif.name }),
    ]),
    block.text([
      motifWords(motif.name, motif.description.replace(/[^.]$/, "$&.")),
      toned("muted", motifWords(motif.name, motif.advice ? ` ${motif.advice}` : "")),
    ]),
    verdict !== "" && block.text(verdict),
    hitTable(first, several),
    hits.length > first.length && allHitsFold(hits, several, `--motif ${motif.name}`),
  );
}

/** Errors with one motif and message, as one line. */
function errorText([{ motif, trajectory, step, message }, ...others]: MotifError[]): Text {
  const atStep = step === undefined ? "" : ` at step ${step}`;
  const place = trajectory === undefined ? "" : ` in ${trajectory}${atStep}`;
  const more = others.length ? ` and ${count(others.length, "more run")}` : "";
  return [toned("bad", motifName(motif)), `${place}${more}: `, quoted(message)];
}

export function motifErrorBlocks(errors: MotifError[]): Block[] {
  const groups = [...Map.groupBy(errors, ({ motif, message }) => `${motif}\0${message}`).values()];
  const items = groups.slice(0, ERRORS_SHOWN).map(errorText);
  const more = groups.length - items.length;
  if (more) items.push(`and ${more} more, in the result's errors`);
  return errors.length ? [block.heading("Motifs that failed"), block.list(items)] : [];
}

/** The motifs that failed, the warnings of `runs`, and the inputs that did not load. */
export function problemBlocks(
  { errors, skipped }: Pick<ScanResult, "errors" | "skipped">,
  runs: Parameters<typeof warningBlocks>[0] = [],
): Block[] {
  return [...motifErrorBlocks(errors), ...warningBlocks(runs), ...skippedBlocks(skipped)];
}

export function scanView(result: ScanResult): Block[] {
  const found = result.motifs.filter(({ hits }) => hits > 0);
  const hitsOf = Map.groupBy(result.hits, (hit) => hit.motif);
  const example = found.at(0)?.examples[0];
  const source = result.runs.find(({ id }) => id === example?.trajectory);
  return block.all(
    scanHeadline(result),
    found.length && charts(result, found),
    found.flatMap((motif) => evidence(motif, hitsOf.get(motif.name) ?? [], result)),
    motifJudgeBlocks(result),
    problemBlocks(result, result.runs),
    example && source &&
      block.next("Open the first example", `inspect ${runArgument(source)} --step ${example.step}`),
  );
}

/** A scan whose hits or runs were filtered, with the counts and examples of what is left. */
function recounted(scan: ScanResult): ScanResult {
  const { runs, hits, motifs, skipped, errors } = scan;
  const total = motifs.reduce((sum, motif) => sum + motif.hits, 0);
  if (total === hits.length && motifs.every(({ share }) => share.of === runs.length)) return scan;
  const names = new Set(motifs.map(({ name }) => name));
  const hitsOf = Map.groupBy(hits.filter(({ motif }) => names.has(motif)), ({ trajectory }) => trajectory);
  const scans = runs.map((run) => ({ run, hits: hitsOf.get(run.id) ?? [], errors: [] }));
  return { ...scan, ...summarizeScan(scans, motifs, skipped, errors) };
}

export const views = { scan: (scan: ScanResult) => scanView(recounted(scan)) };
