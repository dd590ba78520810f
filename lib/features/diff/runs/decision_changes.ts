import { confidenceText } from "../../../../motifs/decisions/confidence.ts";
import { type Limits, reaches } from "../../../../motifs/decisions/thresholds.ts";
import { argumentsLine } from "../../../model/arguments.ts";
import { canonicalJson, isObject } from "../../../model/json.ts";
import type { AlignedRow, ComparedDecision, DecisionChange } from "../types.ts";
import { align, type Keys } from "./align.ts";
import type { Course, CourseDecision } from "./course.ts";
import { listChange } from "./list_change.ts";

const CONTEXT_ROWS = 2;

/** Numbers each distinct path of values, so that sequences compare as integers. */
class Numbering {
  #children: Map<unknown, number>[] = [];
  #count = 1;

  of(parent: number, value: unknown): number {
    if (value === undefined) return parent;
    const known = this.#children[parent] ??= new Map();
    let number = known.get(value);
    if (number === undefined) known.set(value, number = this.#count++);
    return number;
  }

  keysOf(decisions: CourseDecision[]): Keys {
    const [whole, call, choice, name] = Array.from({ length: 4 }, () => new Int32Array(decisions.length));
    decisions.forEach((decision, at) => {
      name[at] = this.of(0, decision.name);
      choice[at] = this.of(name[at], decision.chosen);
      call[at] = this.of(choice[at], decision.input);
      whole[at] = this.of(call[at], decision.confidence);
    });
    return { whole, call, choice, name };
  }
}

/** The arguments, with those that differ from the other call's first, so that an excerpt shows them. */
function differingFirst(given: unknown, other: unknown): unknown {
  if (!isObject(given) || !isObject(other)) return given;
  const differing = Object.entries(given).filter(([name, value]) =>
    canonicalJson(value) !== canonicalJson(other[name])
  );
  return { ...Object.fromEntries(differing), ...given };
}

function comparedWith(own: CourseDecision, other?: CourseDecision): ComparedDecision {
  const { step, name, chosen, confidence, given } = own;
  const decision: ComparedDecision = { step, name, chosen };
  if (confidence !== undefined) decision.confidence = confidence;
  const input = other?.chosen === chosen ? differingFirst(given, other.given) : given;
  if (input !== undefined) decision.input = argumentsLine({ input });
  return decision;
}

type Difference = [type: DecisionChange["type"], what: string, material: boolean];

function shiftText(from: number, to: number): string {
  const [size, old, now] = [Math.abs(to - from), from, to].map(confidenceText);
  return `confidence ${to < from ? "dropped" : "rose"} by ${size}, from ${old} to ${now}`;
}

/** A changed choice is one change: its confidence is in another option, and its arguments are another tool's. */
function differences(
  old: CourseDecision | undefined,
  now: CourseDecision | undefined,
  limits: Limits,
): Difference[] {
  if (!old) return [["added", `added, choosing ${now?.chosen}`, true]];
  if (!now) return [["removed", `removed; it chose ${old.chosen}`, true]];
  const found: Difference[] = [];
  const [from, to] = [old.confidence ?? NaN, now.confidence ?? NaN];
  const shifted = reaches(Math.abs(to - from), limits.confidenceShift / 2);
  if (old.chosen !== now.chosen) {
    const also = shifted ? ` (confidence ${confidenceText(from)} → ${confidenceText(to)})` : "";
    found.push(["choice", `choice changed from ${old.chosen} to ${now.chosen}${also}`, true]);
  } else {
    if (old.input !== now.input) found.push(["arguments", `${now.chosen} has other arguments`, true]);
    if (shifted) {
      found.push(["confidence", shiftText(from, to), reaches(Math.abs(to - from), limits.confidenceShift)]);
    }
  }
  const options = now.recorded && listChange(old.options, now.options);
  if (options) found.push(["options", `options changed: ${options}`, true]);
  return found;
}

/** `compared` holds the courses in a form that can be compared, and `courses` as they can be shown. */
export function decisionChanges(
  compared: [Course, Course],
  courses: [Course, Course],
  limits: Limits,
): { changes: DecisionChange[]; aligned: AlignedRow[] } {
  const numbering = new Numbering();
  const [old, now] = compared.map(({ decisions }) => decisions);
  const pairs = align(numbering.keysOf(old), numbering.keysOf(now));
  const changes: DecisionChange[] = [];
  const aligned: AlignedRow[] = [];
  let [unshown, showUntil] = [0, -1];
  const showRow = (at: number): AlignedRow => {
    const [i, j] = pairs[at];
    const row: AlignedRow = {};
    const [before, after] = [courses[0].decisions[i], courses[1].decisions[j]];
    if (before) row.before = comparedWith(before, after);
    if (after) row.after = comparedWith(after, before);
    if (at > unshown) row.omitted = at - unshown;
    unshown = at + 1;
    aligned.push(row);
    return row;
  };
  pairs.forEach(([i, j], at) => {
    const found = differences(i < 0 ? undefined : old[i], j < 0 ? undefined : now[j], limits);
    if (found.length === 0) return at <= showUntil && showRow(at);
    for (let context = Math.max(unshown, at - CONTEXT_ROWS); context < at; context++) showRow(context);
    const row = showRow(at);
    row.change = found[0][0];
    showUntil = at + CONTEXT_ROWS;
    const { name, recorded } = j < 0 ? old[i] : now[j];
    for (const [type, what, material] of found) {
      const summary = `${name}: ${what}`;
      const change: DecisionChange = { type, name, summary, material, regression: false, recorded };
      if (row.before) change.before = row.before;
      if (row.after) change.after = row.after;
      changes.push(change);
    }
  });
  return { changes, aligned };
}
