import { ANSWER, NEXT_ACTION } from "../../../motifs/decisions/choices.ts";
import type { Limits } from "../../../motifs/decisions/thresholds.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { count } from "../../model/text.ts";
import { sum } from "../../stats/mean.ts";
import { isJudged, type RunProfile } from "./profile.ts";
import { type Course, withoutText } from "./runs/course.ts";
import { decisionChanges } from "./runs/decision_changes.ts";
import { BUDGETED, runChanges } from "./runs/run_changes.ts";
import { compareSets, type Sequential } from "./sets/compare_sets.ts";
import { groupByTask } from "./sets/pairing.ts";
import { motifsByHistory, type Side } from "./side.ts";
import type { Budget, Change, DecisionChange, Diff, DiffBase, RunDiff, SetDiff } from "./types.ts";

const OUTCOMES_LOST = "The old side has outcomes and the new side has none, so success cannot be checked. " +
  "Record with --check, or set them with: hindcast label";

function unreadIn({ runs }: Side): number {
  return sum(runs.map(({ profile }) => profile.unreadActions ?? 0));
}

function makesCalls({ choices }: RunProfile): boolean {
  return Object.values(choices).flatMap(Object.keys).some((chosen) => chosen !== ANSWER);
}

/** A diff sees calls. It must not pass in silence over actions that it could not see. */
function unseenNotes(before: Side, after: Side): string[] {
  const unread = unreadIn(before) + unreadIn(after);
  if (unread > 0) return [`Not compared: ${count(unread, "action")} written as text that could not be read.`];
  const profiles = [...before.runs, ...after.runs].map(({ profile }) => profile);
  const onlyTalks = !profiles.some(makesCalls) &&
    profiles.some(({ choices }) => choices[NEXT_ACTION]?.[ANSWER] > 1);
  return onlyTalks ? ["No call was read in any run, so any actions written as text were not compared."] : [];
}

/** Runs of different domains have no task in common, and any difference would be that of the domains. */
function areOfOtherDomains(before: Side, after: Side): boolean {
  const [old, now] = [before, after].map(({ runs }) => new Set(runs.map(({ profile }) => profile.domain)));
  return !old.has(undefined) && !now.has(undefined) && old.isDisjointFrom(now) &&
    groupByTask(before.runs, after.runs).tasks === 0;
}

/** Why a pass would prove nothing. */
function uncheckedIn(before: Side, after: Side, budget: Budget): string | undefined {
  const has = ({ runs }: Side, test: (profile: RunProfile) => unknown) =>
    runs.some(({ profile }) => test(profile));
  const outcomes = has(before, isJudged) && has(after, isJudged);
  for (const [name, side] of Object.entries({ old: before, new: after })) {
    if (!outcomes && unreadIn(side) > 0 && !has(side, makesCalls)) {
      return `The ${name} side's actions are written as text that could not be read, so they cannot be checked.`;
    }
    if (!outcomes && !has(side, ({ choices }) => Object.keys(choices).length)) {
      return `The ${name} side has no decisions, so there is nothing to check.`;
    }
    const unknown = BUDGETED.find((measure) =>
      budget[measure] !== undefined && !has(side, (run) => run[measure])
    );
    if (unknown) return `The budget cannot be checked: the ${name} side has no figure for ${unknown}.`;
  }
  return has(before, isJudged) && !outcomes ? OUTCOMES_LOST : undefined;
}

function baseOf(before: Side, after: Side, changes: Change[], budget: Budget): DiffBase {
  const history = motifsByHistory(before, after);
  const [added, edited] = [history.added, history.edited].map((motifs) => motifs.map(({ name }) => name));
  const regression = changes.some((change) => change.regression);
  return withoutUndefined({
    material: changes.some((change) => change.material),
    regression,
    failed: regression,
    unchecked: uncheckedIn(before, after, budget),
    editedMotifs: edited,
    notes: [
      added.length > 0 && `Not compared, since the old side was not scanned for them: ${added.join(", ")}.`,
      edited.length > 0 &&
      `Edited since the baseline, and so not compared: ${edited.join(", ")}. Save the baseline again.`,
      ...before.notes ?? after.notes ?? unseenNotes(before, after),
    ].filter((note) => note !== false),
    warnings: before.warnings.concat(after.warnings),
    errors: [...new Set(before.errors.concat(after.errors))],
    skipped: before.skipped.concat(after.skipped),
  });
}

function firstDivergenceIn(changes: DecisionChange[]): DecisionChange | undefined {
  const stepOf = ({ before, after }: DecisionChange) => (after ?? before)?.step ?? 0;
  const diverging = changes.filter(({ type }) => type !== "confidence" && type !== "options");
  return diverging.reduce((first, change) => stepOf(change) < stepOf(first) ? change : first, diverging[0]);
}

function diffRuns(
  before: Side,
  after: Side,
  courses: [Course, Course],
  limits: Limits,
  budget: Budget,
): RunDiff {
  const [[old], [now]] = [before.runs, after.runs];
  const compared: [Course, Course] = courses.some(({ digested }) => digested)
    ? [withoutText(courses[0]), withoutText(courses[1])]
    : courses;
  const decided = decisionChanges(compared, courses, limits);
  const changes = [...decided.changes, ...runChanges(before, after, compared, budget)];
  const base = baseOf(before, after, changes, budget);
  return withoutUndefined({
    kind: "run-diff",
    ...base,
    // A model's choices differ from run to run; those that code recorded are expected to repeat.
    failed: base.regression || decided.changes.some(({ recorded, material }) => recorded && material),
    before: withoutUndefined({ id: old.id, decisions: courses[0].decisions.length }),
    after: withoutUndefined({ id: now.id, decisions: courses[1].decisions.length }),
    changes,
    firstDivergence: firstDivergenceIn(decided.changes),
    aligned: decided.aligned,
  });
}

/** Aligns two single runs, and compares anything else as sets. */
export function diffSides(before: Side, after: Side, limits: Limits, budget: Budget = {}): Diff {
  for (const [name, { runs, skipped }] of Object.entries({ old: before, new: after })) {
    const why = skipped.length ? ` ${skipped[0].source}: ${skipped[0].reason}` : "";
    if (runs.length === 0) throw new HindcastError(`The ${name} side of the diff has no runs.${why}`);
  }
  if (before.course && after.course && before.runs.length + after.runs.length === 2) {
    return diffRuns(before, after, [before.course, after.course], limits, budget);
  }
  return diffSets(before, after, budget);
}

export function diffSets(before: Side, after: Side, budget: Budget, sequential?: Sequential): SetDiff {
  const sets = compareSets(before, after, budget, sequential);
  if (areOfOtherDomains(before, after)) {
    const unchecked = "The two sides are of different domains and share no task, so they cannot be compared.";
    return {
      kind: "set-diff",
      ...baseOf(before, after, [], budget),
      ...sets,
      changes: [],
      measures: [],
      notes: [],
      unchecked,
    };
  }
  const base = baseOf(before, after, sets.changes, budget);
  const notes = [...sets.notes, ...base.notes];
  if (!sets.measures.some(({ type }) => type === "success") && base.unchecked !== OUTCOMES_LOST) {
    notes.unshift("Success was not compared, since a side has no outcomes.");
  }
  return { kind: "set-diff", ...base, ...sets, notes };
}
