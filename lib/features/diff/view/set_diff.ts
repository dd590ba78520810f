import { unmarked } from "../../explain/unmarked.ts";
import type { ComparedSet, Measure, SetDiff } from "../types.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { named, quoted, stepLink, type Text, type Tone, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { motifAliases } from "../../common/motif_name.ts";
import { cellText } from "../../grid/wording.ts";
import { diffFrame } from "./diff_frame.ts";
import {
  hundredths,
  isBetter,
  isNotable,
  isShare,
  MEASURE_COLUMNS,
  measureCells,
  measureLabel,
  oldRunsText,
  shownCauses,
  verdictOf,
  whyText,
  worseTasksTitle,
} from "./wording.ts";

const [MOST_TASKS, MOST_TASKS_WITHIN_NOISE] = [20, 5];

function toneOf(measure: Measure): Tone {
  return measure.regression ? "bad" : isBetter(measure) ? "good" : measure.material ? "warn" : "muted";
}

function measureTable(measures: Measure[]): Block {
  const layouts: block.Layout[] = ["left", "right keep", "right keep", "right drop", "right drop", "keep"];
  const rows = measures.map((
    measure,
  ) => [...measureCells(measure).slice(0, -1), toned(toneOf(measure), verdictOf(measure))]);
  return block.table(Object.fromEntries(MEASURE_COLUMNS.map((title, at) => [title, layouts[at]])), rows);
}

function effectCharts(measures: Measure[]): Block[] {
  const rowsOf = (chosen: Measure[]) =>
    chosen.map((measure) => ({ label: measureLabel(measure), tone: toneOf(measure), ...measure.effect }));
  // A confidence is a plain number wherever it is shown, and is rounded here as in the table.
  const confidences = rowsOf(measures.filter(({ type }) => type === "confidence")).map((row) => (
    { ...row, value: hundredths(row.value), low: hundredths(row.low), high: hundredths(row.high) }
  ));
  const [shares, sizes] = [measures.filter(isShare), measures.filter(({ scale }) => scale === "ratio")];
  return block.all(
    { ...block.intervals("Change in points, with 95% intervals", "points", rowsOf(shares)), reference: 0 },
    { ...block.intervals("Change in confidence, with 95% intervals", "number", confidences), reference: 0 },
    { ...block.intervals("Ratio of new to old", "ratio", rowsOf(sizes)), reference: 1, log: true },
  );
}

function taskBlocks(diff: SetDiff): block.Parts {
  const { worseTasks } = diff;
  const shown = worseTasks.slice(0, diff.regression ? MOST_TASKS : MOST_TASKS_WITHIN_NOISE);
  const table = block.tableOf(shown, [
    { title: "task", fit: "cut", cell: ({ name }) => quoted(name) },
    { title: "old", align: "right", fit: "keep", cell: (task) => cellText(task.old) },
    {
      title: "new",
      align: "right",
      fit: "keep",
      cell: (task) => toned(task.regression ? "bad" : "warn", cellText(task.new)),
    },
    shown.some(({ regression }) => regression) &&
    {
      title: "by itself",
      fit: "keep",
      cell: ({ regression }) => regression ? toned("bad", "regression") : toned("muted", "within noise"),
    },
    {
      title: "a new run",
      fit: "cut",
      cell: (task) =>
        task.trajectory && { ...named(task.trajectory), link: { trajectory: task.trajectory, step: 0 } },
    },
    shown.some(whyText) &&
    { title: "why it failed", fit: "cut", cell: (task) => quoted(whyText(task), "muted") },
  ]);
  const more = worseTasks.length - shown.length;
  return shown.length > 0 &&
    [
      block.heading(worseTasksTitle(diff)),
      table,
      more > 0 && block.remark(`… and ${count(more, "more task")}, in --json`),
    ];
}

function causeBlocks({ causes }: SetDiff): block.Parts {
  return causes?.length && [
    block.heading("Why the new runs fail"),
    block.tableOf(shownCauses(causes), [
      { title: "cause", fit: "wrap", cell: ({ name }) => quoted(unmarked(name)) },
      { title: "new runs", align: "right", fit: "keep", cell: ({ runs }) => String(runs) },
      {
        title: "old runs",
        fit: "keep",
        cell: (cause) => toned(cause.before === 0 ? "bad" : "muted", oldRunsText(cause)),
      },
      {
        title: "see",
        fit: "drop",
        cell: ({ example }) => stepLink(example, `${example.trajectory} step ${example.step}`),
      },
    ]),
  ];
}

function readingBlocks({ changes }: SetDiff): Block[] {
  const items: Text[] = changes.filter(({ regression }) => regression).flatMap(({ example }) => example ?? [])
    .map((hit) => [`${hit.motif} in ${hit.trajectory} at `, stepLink(hit), ": ", quoted(hit.note)]);
  return items.length ? [block.heading("New runs to read first"), block.list(items)] : [];
}

function setText({ runs, models }: ComparedSet): string {
  return `${count(runs, "run")}${models.length ? ` of ${models.join(", ")}` : ""}`;
}

export function setDiffView(diff: SetDiff): Block[] {
  const notable = diff.measures.filter(isNotable);
  const quiet = diff.measures.filter((measure) => !isNotable(measure));
  const summary = toned("muted", `${count(quiet.length, "more measure")} within noise`);
  const charted = notable.filter(({ significant, type, scale }) =>
    significant || type === "success" || scale === "ratio"
  );
  const pairing = diff.tasks && count(diff.tasks, "task");
  return diffFrame(diff, [
    block.facts({ old: setText(diff.before), new: setText(diff.after), "paired by": pairing }),
    effectCharts(charted),
    measureTable(notable),
    block.fold(summary, measureTable(quiet)),
    taskBlocks(diff),
    causeBlocks(diff),
    readingBlocks(diff),
    motifAliases(diff.measures.flatMap(({ type, name }) => type === "motif" ? name : [])),
    // A task with no id goes by the start of its text.
    block.aliases(
      "task",
      diff.worseTasks.map(({ name }) => name).filter((name) => !/^[\w./:-]+$/.test(name)),
    ),
  ]);
}
