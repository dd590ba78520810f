import { replayKindOf } from "../../../model/listing.ts";
import type { Hit } from "../../../model/motif.ts";
import { runArgument } from "../../../model/run_name.ts";
import { focusedSteps } from "../../../model/steps.ts";
import { type RunSummary, summarizeRun, totalTokens } from "../../../model/summary.ts";
import { count, excerpt, groupDigits } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted, spanOf, stepLink, stepNumber, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dateTime, dollars, duration, tokens } from "../../../render/format.ts";
import { warningBlocks } from "../../../render/left_out.ts";
import type { Suspect } from "../../diagnose/diagnosis.ts";
import { allHitsFold } from "../../scan/view.ts";
import { runCharts, threadName } from "./charts.ts";
import { type MarkedRun, marksOf } from "./marks.ts";
import { askedOf, transcriptOf } from "./transcript.ts";

/** A run with what the motifs found in it, as `inspect` gives it. */
export interface RunInspection extends Trajectory {
  /** Always `run`. */
  kind: "run";
  /** The steps where motifs fired. */
  hits: Hit[];
  /** The steps to read first if it went wrong, by the offline judge. */
  suspects: Suspect[];
}

const FIRST_STEPS = 4;

function heading(run: Trajectory, { models, start }: RunSummary): Block[] {
  const { id, name, format, task, taskId, outcome, metadata = {}, focus, forkedFrom } = run;
  const facts = Object.entries({ "task id": taskId, ...metadata, reason: outcome?.reason })
    .flatMap(([name, value]) => value === undefined ? [] : `${name}: ${excerpt(String(value))}`);
  const about = [
    format,
    replayKindOf(run) === "playback" && "played back",
    ...models.slice(0, 3),
    start !== undefined && dateTime(start),
    focus && `steps ${focus.first} to ${focus.last}`,
  ];
  const fork = forkedFrom
    ? [" · forked from ", stepLink(forkedFrom, `${forkedFrom.trajectory} step ${forkedFrom.step}`)]
    : [];
  return block.all(
    block.heading(`Run ${id}`, [
      quoted(name ? `${name} · ` : ""),
      about.filter(Boolean).join(" · "),
      ...fork,
    ]),
    task && block.text(quoted(excerpt(task, 320))),
    facts.length && block.text(quoted(facts.join(" · "), "muted")),
  );
}

function figures({ outcome, threads }: Trajectory, summary: RunSummary): Block {
  const { steps, toolCalls, errors, usage, cost, duration: time } = summary;
  return block.figures({
    outcome: outcome && (outcome.success ? toned("good", "passed") : toned("bad", "failed")),
    steps: groupDigits(steps),
    threads: threads.length > 1 && groupDigits(threads.length),
    "tool calls": groupDigits(toolCalls),
    errors: errors ? toned("bad", groupDigits(errors)) : "0",
    tokens: usage && tokens(totalTokens(usage)),
    cost: cost !== undefined && dollars(cost),
    time: time !== undefined && duration(time),
  });
}

/** The judge ranks the steps of any run, and does not know whether one went wrong. */
function suspects({ id: trajectory, key, outcome, suspects = [] }: MarkedRun): Block[] {
  const links = suspects.flatMap((
    { step },
    rank,
  ) => [rank ? ", then " : "", stepLink({ trajectory, key, step })]);
  if (links.length === 0) return [];
  if (outcome?.success) {
    return [block.text([toned("muted", "It passed. Its weakest points: "), ...links, "."])];
  }
  return [
    block.callout("accent", [outcome ? "Likeliest causes: " : "If it went wrong, suspect ", ...links, "."]),
  ];
}

/** One row for each motif, so that one which fires again and again does not push the others out of sight. */
function findings(run: MarkedRun): Block[] {
  const trajectory = run.id;
  const hits = marksOf(run).filter(({ kind }) => kind === "hit");
  const groups = [...Map.groupBy(hits, ({ label }) => spanOf(label).text).values()];
  const rows = groups.map((same) => {
    const [{ tone, label, note }] = same;
    const links = same.slice(0, FIRST_STEPS)
      .flatMap(({ step }, at) => [at ? ", " : "", stepNumber({ trajectory, step })]);
    const more = same.length > FIRST_STEPS ? ` +${same.length - FIRST_STEPS}` : "";
    return [toned(tone, label), [...links, toned("muted", more)], quoted(note)];
  });
  const every = hits.map(({ step, label, note }) => ({
    trajectory,
    step,
    note: `${spanOf(label).text}: ${note}`,
  }));
  return block.all(
    block.table({ motif: "keep", steps: "wrap", "first evidence": "wrap" }, rows),
    groups.some(({ length }) => length > FIRST_STEPS) && allHitsFold(every, false, "below"),
  );
}

function threadList({ id, threads, steps }: Trajectory): Block[] {
  if (threads.length < 2) return [];
  const byThread = [...Map.groupBy(steps, ({ thread }) => thread)];
  const parentOf = (parent?: number) => parent === undefined ? "" : threadName(threads, parent);
  const table = block.tableOf(byThread, [
    { title: "thread", align: "right", cell: ([thread]) => String(thread) },
    { title: "agent", cell: ([thread]) => threadName(threads, thread) },
    { title: "started by", fit: "drop", cell: ([thread]) => parentOf(threads[thread]?.parent) },
    { title: "steps", align: "right", cell: ([, own]) => groupDigits(own.length) },
    { title: "first", align: "right", cell: ([, own]) => stepNumber({ trajectory: id, step: own[0].index }) },
    { title: "asked", cell: ([, own]) => quoted(excerpt(askedOf(own), 120), "muted") },
  ]);
  return [block.fold(count(byThread.length, "thread"), table, { open: byThread.length <= 8 })];
}

/** All of a run's view but its transcript. */
export function runOverview(run: MarkedRun): Block[] {
  const summary = summarizeRun(run);
  return [
    ...heading(run, summary),
    figures(run, summary),
    ...suspects(run),
    ...findings(run),
    ...runCharts(run),
    ...threadList(run),
    ...warningBlocks([run]),
  ];
}

export function runView(run: MarkedRun): Block[] {
  const steps = focusedSteps(run);
  const step = marksOf(run)[0]?.step ?? steps.findLast(({ role }) => role === "assistant")?.index ?? 0;
  return [
    ...runOverview(run),
    transcriptOf(run, steps),
    block.next("Read a step in full", `inspect ${runArgument(run)} --step ${step}`),
  ];
}
