import { isObject } from "../../model/json.ts";
import type { PastCall } from "../../model/motif.ts";
import { pastsBefore } from "../../model/past.ts";
import { inFocus } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { ends } from "../../signals/text.ts";
import { type AddPattern, keyOf } from "./pattern.ts";
import {
  addCircumstances,
  addOmissions,
  addThresholds,
  commonestTools,
  forEachAction,
  type ToolUse,
  toolUses,
} from "./rules.ts";
import { wordsOf } from "./words.ts";

/** The calls of each thread, with their results. */
function callsByThread(run: Trajectory): PastCall[][] {
  const pasts = pastsBefore(run, run.steps.length);
  return Array.from(pasts.threads(), (past) => past.calls().filter(({ step }) => inFocus(run, step.index)));
}

function addCall({ name, input, result }: PastCall, add: AddPattern): void {
  add("calls", name);
  for (const [field, value] of isObject(input) ? Object.entries(input) : [["", input] as const]) {
    const text = typeof value === "string" ? value : JSON.stringify(value) ?? "";
    for (const words of wordsOf(ends(text, 300, 100))) {
      add("argument", name, field, words);
      add("argument", "", field, words);
    }
    if (/^\d{1,2}$/.test(text)) add("argument", name, field, text);
  }
  for (const words of wordsOf(ends(result?.text || result?.error || "", 400, 200))) {
    add("result", name, words);
    add("result", "", words);
  }
}

function addOrder(calls: PastCall[], add: AddPattern): void {
  const names = calls.map(({ name }) => name);
  calls.forEach((call, at) => {
    if (at >= 1) add("sequence", ...names.slice(at - 1, at + 1));
    if (at >= 2) add("sequence", ...names.slice(at - 2, at + 1));
    if (call.result?.error === undefined) return;
    add("fails", call.name);
    if (calls[at + 1]) add("afterFailure", call.name, names[at + 1]);
  });
}

function addPairs(uses: ToolUse[], paired: string[], add: AddPattern): void {
  const common = uses.filter(([tool]) => paired.includes(tool));
  for (const [tool, , last] of common) {
    for (const [earlier, first] of common) if (first < last) add("after", earlier, tool);
  }
  addOmissions(uses, paired, (pattern) => add(...pattern));
}

/** Every pattern, by its key, with the runs that show it. Outcomes play no part in this. */
export function patternsIn(runs: Trajectory[]): Map<string, number[]> {
  const uses = runs.map(toolUses);
  const paired = commonestTools(uses.flat());
  const shownBy = new Map<string, number[]>();
  runs.forEach((run, position) => {
    const add: AddPattern = (...pattern) => {
      const members = shownBy.getOrInsert(keyOf(pattern), []);
      if (members.at(-1) !== position) members.push(position);
    };
    for (const calls of callsByThread(run)) {
      for (const call of calls) addCall(call, add);
      addOrder(calls, add);
    }
    for (const thread of uses[position]) addPairs(thread, paired, add);
    forEachAction(run, (call, context) => {
      addCircumstances(call, context, add);
      for (const words of wordsOf(ends(context.userSaid, 200, 100))) add("userSaid", call.name, words);
    });
  });
  addThresholds(shownBy);
  return new Map(Array.from(shownBy, ([key, members]) => [key, [...new Set(members)].sort((a, b) => a - b)]));
}
