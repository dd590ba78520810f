import { ends, wordSet } from "../../signals/text.ts";
import { isObject } from "../../model/json.ts";
import type { PastCall } from "../../model/motif.ts";
import { inFocus } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { pastsBefore } from "../../model/past.ts";

/** The shapes of pattern, simplest first, each with its parts. An empty tool stands for any. */
export type Pattern =
  | [shape: "calls", tool: string]
  | [shape: "fails", tool: string]
  | [shape: "argument", tool: string, field: string, words: string]
  | [shape: "result", tool: string, words: string]
  | [shape: "sequence", ...tools: string[]]
  | [shape: "afterFailure", failed: string, tool: string]
  | [shape: "after", earlier: string, tool: string]
  | [shape: "without", missing: string, tool: string];

const SEPARATOR = "\0";
/** Pairs of tools grow with the square of their number, so only the commonest are paired. */
const PAIRED_TOOLS = 24;
const WORD = /[\p{L}\p{N}_-]+/gu;

const FILLER = wordSet(`
  an and are as at be been but by can for from had has have if in is it its of on or that the their this to was we
  were will with you your`);

export function patternOf(key: string): Pattern {
  return key.split(SEPARATOR) as Pattern;
}

/** The calls of each thread, with their results. */
function callsByThread(run: Trajectory): PastCall[][] {
  const pasts = pastsBefore(run, run.steps.length);
  return Array.from(pasts.threads(), (past) => past.calls().filter(({ step }) => inFocus(run, step.index)));
}

/** Words, and pairs of them. Ids, hashes and keys are left out: they say which task, not which mistake. */
function wordsOf(text: string): string[] {
  const found = [];
  let [previous, previousEnd] = ["", -1];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length < 2 || word.length > 32 || /(?:\d\D*){5}|^[\d-]{1,2}$/.test(word)) continue;
    if (FILLER.has(word.toLowerCase())) continue;
    found.push(word);
    if (index === previousEnd + 1 && text[previousEnd] === " ") found.push(`${previous} ${word}`);
    [previous, previousEnd] = [word, index + word.length];
  }
  return found;
}

function addCall({ name, input, result }: PastCall, add: (...pattern: Pattern) => void): void {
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

function addOrder(calls: PastCall[], paired: string[], add: (...pattern: Pattern) => void): void {
  const names = calls.map(({ name }) => name);
  calls.forEach((call, at) => {
    if (at >= 1) add("sequence", ...names.slice(at - 1, at + 1));
    if (at >= 2) add("sequence", ...names.slice(at - 2, at + 1));
    if (call.result?.error === undefined) return;
    add("fails", call.name);
    if (calls[at + 1]) add("afterFailure", call.name, names[at + 1]);
  });
  const spans = paired.map((tool) => ({ tool, first: names.indexOf(tool), last: names.lastIndexOf(tool) }));
  for (const { tool, first, last } of spans.filter(({ first }) => first >= 0)) {
    for (const other of spans) {
      if (other.first >= 0 && other.first < last) add("after", other.tool, tool);
      if (other.first < 0 || other.first > first) add("without", other.tool, tool);
    }
  }
}

/** Every pattern, by its key, with the runs that show it. Outcomes play no part in this. */
export function patternsIn(runs: Trajectory[]): Map<string, number[]> {
  const threads = runs.map(callsByThread);
  const byTool = Map.groupBy(threads.flat(2), ({ name }) => name);
  const commonestFirst = [...byTool].sort(([, a], [, b]) => b.length - a.length);
  const paired = commonestFirst.slice(0, PAIRED_TOOLS).map(([name]) => name);
  const shownBy = new Map<string, number[]>();
  threads.forEach((run, position) => {
    const add = (...pattern: Pattern) => {
      const key = pattern.join(SEPARATOR);
      const members = shownBy.get(key);
      if (!members) shownBy.set(key, [position]);
      else if (members.at(-1) !== position) members.push(position);
    };
    for (const calls of run) {
      for (const call of calls) addCall(call, add);
      addOrder(calls, paired, add);
    }
  });
  return shownBy;
}
