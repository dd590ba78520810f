import { count } from "../../model/text.ts";
import { type Case, type CiReport, gateReport, warningsOf } from "../gate/report.ts";
import type { DecisionChange, Diff, RunChange, RunDiff, SetDiff } from "./types.ts";
import {
  diffVerdict,
  isDecisionChange,
  isNotable,
  MEASURE_COLUMNS,
  measureCells,
  placeOf,
  worseTaskText,
} from "./view/wording.ts";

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
    const tasks = type === "success"
      ? worseTasks.map((task) => `${task.trajectory}: ${worseTaskText(task)}`)
      : [];
    const hits = example ? [`${example.trajectory}, step ${example.step}: ${example.note}`] : [];
    return {
      name,
      status: regression || (strict && material) ? "failed" : "passed",
      message: `${summary}: ${effect}, p ${p.startsWith("<") ? p : `= ${p}`}.`,
      evidence: regression ? [...tasks, ...hits] : [],
    };
  });
}

export function diffReport(diff: Diff, strict = false): CiReport {
  const shared = {
    command: "trace diff",
    verdict: diffVerdict(diff),
    notes: [...diff.notes, ...warningsOf(diff.warnings)],
    fails: diff.failed || (strict && diff.material),
    unchecked: diff.unchecked,
  };
  if (diff.kind === "run-diff") return gateReport(diff, { ...shared, cases: runCases(diff, strict) });
  const compared = `Compared ${diff.before.compared} old and ${count(diff.after.compared, "new run")}.`;
  const verdict = `${shared.verdict} ${compared}`;
  const table = { columns: MEASURE_COLUMNS, rows: diff.measures.filter(isNotable).map(measureCells) };
  return gateReport(diff, { ...shared, verdict, cases: setCases(diff, strict), table });
}
