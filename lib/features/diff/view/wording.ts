// The sentences and figures that the views and the CI reports share.

import { checkSays } from "../../common/check_reason.ts";
import { count } from "../../../model/text.ts";
import {
  firstNames,
  formats,
  number,
  percent,
  pointsChange,
  ratio,
  significantDigits,
} from "../../../render/format.ts";
import { unmarked } from "../../explain/unmarked.ts";
import { cellText, reasonLine } from "../../grid/wording.ts";
import type {
  Change,
  ComparedCause,
  DecisionChange,
  Diff,
  Measure,
  RunChange,
  SetDiff,
  WorseTask,
} from "../types.ts";

const MOST_NAMED = 3;
const MOST_CAUSES = 8;

/** The tasks behind a regression, but for the one that its summary has named. */
function otherFalls(diff: Diff, named: Change): string {
  if (diff.kind !== "set-diff") return "";
  const alone = diff.worseTasks.filter(({ regression }) => regression).map(({ name }) => name);
  if (alone.length > 1) return ` So did ${firstNames(alone.slice(1), MOST_NAMED)}.`;
  const names = diff.worseTasks.map(({ name }) => name);
  return named.name === "success" && names.length > 1 ? ` It fell in ${firstNames(names, MOST_NAMED)}.` : "";
}

export function diffVerdict(diff: Diff): string {
  const changes: Change[] = diff.changes;
  const material = changes.filter((change) => change.material);
  const worse = material.find(({ regression }) => regression);
  if (worse) {
    return `Behaviour changed materially, with a regression. ${worse.summary}.${otherFalls(diff, worse)}`;
  }
  if (material.length) {
    return `Behaviour changed materially: ${count(material.length, "change")}, and no regression.`;
  }
  if (diff.unchecked && diff.kind === "set-diff" && diff.measures.length === 0) {
    return "Nothing was compared.";
  }
  return diff.kind === "set-diff"
    ? "No material change: nothing in behaviour is beyond noise."
    : "No material change.";
}

/** Where a change is, as `step 3` or `step 3 → 5`. */
export function placeOf({ before, after }: DecisionChange): string {
  if (!before || !after) return `${after ? "new" : "old"} step ${(after ?? before)?.step}`;
  return before.step === after.step ? `step ${after.step}` : `step ${before.step} → ${after.step}`;
}

function fallText(task: WorseTask): string {
  return `from ${cellText(task.old)} to ${cellText(task.new)}`;
}

/** What a list of the tasks that fell is worth. */
export function worseTasksTitle({ changes }: SetDiff): string {
  const isReal = changes.some(({ type, regression }) =>
    regression && (type === "success" || type === "task")
  );
  return isReal ? "Tasks that got worse" : "Tasks that got worse, within noise";
}

export function whyText({ cause, reason }: Pick<WorseTask, "cause" | "reason"> = {}): string {
  const said = reasonLine(reason);
  return cause ? [unmarked(cause), checkSays(said)].filter(Boolean).join(". ") : said;
}

export function worseTaskText(task: WorseTask): string {
  const [{ name, regression, trajectory }, why] = [task, whyText(task)];
  const example = trajectory && ` See ${trajectory}${why ? `: ${why}` : "."}`;
  return `${name} fell ${fallText(task)}${regression ? ", a regression by itself" : ""}.${example}`;
}

export function oldRunsText({ before }: ComparedCause): string {
  return before === undefined ? "not known" : before === 0 ? "it is new" : String(before);
}

/** The new ones come first. */
export function shownCauses(causes: ComparedCause[] = []): ComparedCause[] {
  return causes.toSorted((a, b) => Number(b.before === 0) - Number(a.before === 0)).slice(0, MOST_CAUSES);
}

export function isDecisionChange(change: DecisionChange | RunChange): change is DecisionChange {
  return "recorded" in change;
}

export function isShare({ type, scale }: Measure): boolean {
  return scale === "difference" && type !== "mistakes" && type !== "confidence";
}

export function measureLabel({ type, name }: Measure): string {
  if (type === "tool" || type === "choice") return `share of ${name}`;
  if (type === "task") return `task ${name}`;
  if (type === "decision") return `runs with ${name}`;
  return type === "confidence" ? `confidence in ${name}` : name;
}

function levelText(measure: Measure, value: number): string {
  const sizes = { tokens: formats.tokens, cost: formats.dollars, time: formats.duration };
  const { type } = measure;
  if (type === "tokens" || type === "cost" || type === "time") return sizes[type](value);
  return (isShare(measure) ? percent : number)(value);
}

export function hundredths(value: number): number {
  return Number(value.toFixed(2));
}

function effectText(measure: Measure): string {
  const { value, low, high } = measure.effect;
  if (measure.scale === "ratio") return `${ratio(value)} (${number(low)} to ${number(high)})`;
  if (isShare(measure)) return pointsChange(measure.effect);
  const signed = (change: number) => `${change > 0 ? "+" : ""}${hundredths(change)}`;
  return `${signed(value)} (${signed(low)} to ${signed(high)})`;
}

/** More successes are better, and so are fewer mistakes of any severity. */
export function isBetter({ type, severity, significant, effect }: Measure): boolean {
  return significant && (type === "success" ? effect.value > 0 : severity !== undefined && effect.value < 0);
}

export function verdictOf(measure: Measure): string {
  const { regression, material, significant, q } = measure;
  if (regression) return "regression";
  if (isBetter(measure)) return "better";
  if (significant && measure.type === "motif") return "worse";
  if (significant) return material ? "changed" : measure.effect.value > 1 ? "slower" : "faster";
  return q <= 0.05 ? "a lead" : "within noise";
}

export const MEASURE_COLUMNS = ["measure", "old", "new", "effect (95% interval)", "p", "verdict"];

export function measureCells(measure: Measure): string[] {
  const { before, after, p } = measure;
  return [
    measureLabel(measure),
    levelText(measure, before.value),
    levelText(measure, after.value),
    effectText(measure),
    p < 0.0001 ? "<0.0001" : significantDigits(p, 2),
    verdictOf(measure),
  ];
}

/** The gate's measures and the sizes always matter; a motif, tool or choice only once it has moved. */
export function isNotable({ type, significant, q }: Measure): boolean {
  return significant || q <= 0.05 ||
    ["success", "crashes", "mistakes", "steps", "tokens", "cost", "time"].includes(type);
}
