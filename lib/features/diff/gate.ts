import { count } from "../../model/text.ts";
import { unmarked } from "../explain/unmarked.ts";
import { type Case, type CiReport, gateReport, type Section, warningsOf } from "../gate/report.ts";
import { cellText } from "../grid/wording.ts";
import type { DecisionChange, Diff, RunChange, RunDiff, SetDiff } from "./types.ts";
import {
  diffVerdict,
  isDecisionChange,
  isNotable,
  MEASURE_COLUMNS,
  measureCells,
  oldRunsText,
  placeOf,
  shownCauses,
  whyText,
  worseTaskText,
} from "./view/wording.ts";

const MOST_ROWS = 100;

/** The cases of two runs, each with the types of change that it holds. */
const TOPICS: Record<string, (DecisionChange | RunChange)["type"][]> = {
  decisions: ["choice", "arguments", "confidence", "options", "added", "removed"],
  outcome: ["outcome"],
  mistakes: ["mistake"],
  budget: ["budget"],
  "task, prompt, tools and model": ["task", "prompt", "tools", "model"],
};

function evidenceOf(change: DecisionChange | RunChange): string {
  if (isDecisionChange(change)) return `${placeOf(change)}: ${change.summary}`;
  return change.type === "mistake" && change.after ? `${change.summary}: ${change.after}` : change.summary;
}

function runCases({ changes }: RunDiff, strict: boolean): Case[] {
  return Object.entries(TOPICS).map(([name, types]) => {
    const found = changes.filter(({ type }) => types.includes(type));
    const fails = found.some((change) =>
      change.regression || (change.material && (strict || (isDecisionChange(change) && change.recorded)))
    );
    const message = `${count(found.length, "change")}.`;
    return { name, status: fails ? "failed" : "passed", message, evidence: found.map(evidenceOf) };
  });
}

function setCases({ measures, worseTasks }: SetDiff, strict: boolean): Case[] {
  return measures.map((measure) => {
    const { type, summary, regression, material, example } = measure;
    const [name, , , effect, p] = measureCells(measure);
    // Falls within noise are evidence only where no task has a case of its own, or success fell as a whole.
    const tasks = type === "success" && (material || !worseTasks.some((task) => task.regression))
      ? worseTasks
      : worseTasks.filter((task) => type === "task" && task.name === measure.name);
    const hits = example ? [`${example.trajectory}, step ${example.step}: ${example.note}`] : [];
    return {
      name,
      status: regression || (strict && material) ? "failed" : "passed",
      message: `${summary}: ${effect}, p ${p.startsWith("<") ? p : `= ${p}`}.`,
      evidence: [...tasks.map(worseTaskText), ...regression ? hits : []],
    };
  });
}

function taskSection({ byTask, worseTasks }: SetDiff): Section {
  const worse = new Map(worseTasks.map((task) => [task.name, task]));
  const ordered = [...worseTasks, ...byTask.filter(({ name }) => !worse.has(name))];
  const rows = ordered.slice(0, MOST_ROWS).map((task) => {
    const fall = worse.get(task.name);
    const verdict = !fall ? "" : fall.regression ? "regression" : "lower, within noise";
    return [task.name, cellText(task.old), cellText(task.new), verdict, whyText(fall)];
  });
  const more = ordered.length - rows.length;
  return {
    title: "Old and new, by task",
    table: { columns: ["task", "old", "new", "by itself", "why it failed"], rows },
    lines: more ? [`… and ${count(more, "more task")}`] : [],
  };
}

function causeSection({ causes }: SetDiff): Section {
  const rows = shownCauses(causes).map((cause) => {
    const { trajectory, step, why } = cause.example;
    return [
      unmarked(cause.name),
      String(cause.runs),
      oldRunsText(cause),
      `${trajectory}, step ${step}: ${unmarked(why)}`,
    ];
  });
  return {
    title: "Causes",
    table: { columns: ["cause", "new runs", "old runs", "for example"], rows },
    lines: [],
  };
}

/** `beside` is what the command that made the diff has to add. */
export function diffReport(
  diff: Diff,
  strict = false,
  beside: Partial<Pick<CiReport, "command" | "sections" | "notes">> & { unchecked?: string } = {},
): CiReport {
  const shared = {
    command: beside.command ?? "diff",
    verdict: diffVerdict(diff),
    notes: [...beside.notes ?? [], ...diff.notes, ...warningsOf(diff.warnings)],
    fails: diff.failed || (strict && diff.material),
    unchecked: beside.unchecked ?? diff.unchecked,
  };
  if (diff.kind === "run-diff") return gateReport(diff, { ...shared, cases: runCases(diff, strict) });
  const compared = `Compared ${diff.before.compared} old and ${count(diff.after.compared, "new run")}.`;
  const verdict = `${shared.verdict} ${compared}`;
  const table = { columns: MEASURE_COLUMNS, rows: diff.measures.filter(isNotable).map(measureCells) };
  const sections = [taskSection(diff), causeSection(diff), ...beside.sections ?? []];
  return gateReport(diff, { ...shared, verdict, cases: setCases(diff, strict), table, sections });
}
