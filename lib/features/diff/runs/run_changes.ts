import { withoutUndefined } from "../../../model/json.ts";
import { excerpt } from "../../../model/text.ts";
import { createRedactor } from "../../../redact/redact.ts";
import type { RunProfile } from "../profile.ts";
import { sharedMotifs, type Side, type SideRun } from "../side.ts";
import type { Budget, RunChange } from "../types.ts";
import type { Course } from "./course.ts";
import { listChange } from "./list_change.ts";

export const BUDGETED = ["tokens", "cost", "time"] as const;
const LEAD_IN = 40;

function setupChange(type: RunChange["type"], summary: string, texts = {}): RunChange {
  return { type, name: type, summary, material: false, regression: false, ...texts };
}

/** Each text from a few words before they part. Secrets go first, since a cut could hide one from a view. */
function whereTheyPart(before: string, after: string): { before: string; after: string } {
  const [old, now] = [before, after].map(createRedactor());
  let from = 0;
  while (from < old.length && old[from] === now[from]) from++;
  from = Math.max(0, from - LEAD_IN);
  while (from > 0 && !/\s/.test(old[from - 1])) from--;
  const part = (text: string) => `${from ? "…" : ""}${excerpt(text.slice(from), 240)}`;
  return { before: part(old), after: part(now) };
}

/** How the two runs were set up differently. */
function setupChanges(before: Course, after: Course): RunChange[] {
  const changes = (["task", "prompt"] as const).filter((type) => before[type] !== after[type]).map((type) => {
    const texts = after.digested ? {} : whereTheyPart(before[type], after[type]);
    return setupChange(type, `The ${type === "task" ? "task" : "system prompt"} differs`, texts);
  });
  const [old, now] = [new Map(before.tools), new Map(after.tools)];
  const redefined = [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name));
  const listed = listChange([...old.keys()], [...now.keys()]);
  const tools = [listed, redefined.length && `redefined ${redefined.join(", ")}`].filter(Boolean).join("; ");
  return tools ? [...changes, setupChange("tools", `Tools: ${tools}`)] : changes;
}

function modelChange(before: string[], after: string[]): RunChange[] {
  if (!listChange(before, after)) return [];
  const [old, now] = [before, after].map((models) => models.join(", ") || "unknown");
  return [setupChange("model", `Model: ${old} → ${now}`)];
}

function endingOf({ success, crashed }: RunProfile): "success" | "failure" | "crash" | "no crash" {
  return crashed ? "crash" : success === undefined ? "no crash" : success ? "success" : "failure";
}

function outcomeChange(before: RunProfile, after: RunProfile): RunChange[] {
  const [old, now] = [before, after].map(endingOf);
  const isWorse = (from: string, to: string) =>
    (from === "success" && to === "failure") ||
    (to === "crash" && (from === "success" || from === "no crash"));
  if (!isWorse(old, now) && !isWorse(now, old)) return [];
  const summary = `Outcome: ${old} → ${now}`;
  return [{ type: "outcome", name: "outcome", summary, material: true, regression: isWorse(old, now) }];
}

/** The error-level motifs that hit only one of the runs. */
function mistakeChanges(before: SideRun, after: SideRun, motifs: string[]): RunChange[] {
  return motifs.flatMap((name) => {
    const [had, has] = [before, after].map(({ profile }) => Object.hasOwn(profile.hits, name));
    if (had === has) return [];
    const [old, now] = [before, after].map(({ examples }) => examples.find(({ motif }) => motif === name));
    return withoutUndefined({
      type: "mistake" as const,
      name,
      summary: has ? `New mistake: ${name}${now ? ` at step ${now.step}` : ""}` : `Mistake gone: ${name}`,
      material: true,
      regression: has,
      before: old?.note,
      after: now?.note,
    });
  });
}

function budgetChanges(before: RunProfile, after: RunProfile, budget: Budget): RunChange[] {
  return BUDGETED.flatMap((name) => {
    const [rise, allowed] = [(after[name] ?? NaN) / (before[name] || NaN) - 1, budget[name] ?? Infinity];
    if (!(rise > allowed + 1e-9)) return [];
    const [risen, most] = [rise, allowed].map((share) => Math.round(share * 100));
    const summary = `Over budget: ${name} rose by ${risen}%, and ${most}% is allowed`;
    return { type: "budget", name, summary, material: true, regression: true };
  });
}

/** How two single runs differ as wholes. */
export function runChanges(
  before: Side,
  after: Side,
  courses: [Course, Course],
  budget: Budget,
): RunChange[] {
  const [[old], [now]] = [before.runs, after.runs];
  const errorMotifs = sharedMotifs(before, after).filter(({ severity }) => severity === "error");
  return [
    ...setupChanges(...courses),
    ...modelChange(old.profile.models, now.profile.models),
    ...outcomeChange(old.profile, now.profile),
    ...mistakeChanges(old, now, errorMotifs.map(({ name }) => name)),
    ...budgetChanges(old.profile, now.profile, budget),
  ];
}
