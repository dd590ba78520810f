import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { Move } from "./moves.ts";

/** Words, numbers with their separators, and ids; each Chinese or Japanese character is a word. */
const TERM = /[\wÀ-ӿ]+(?:[.,]\d+)*|[\u3040-\u9fff]/g;
/** A figure or id. It needs two digits, as a single one often recurs by chance. */
const VALUE = /\d\.?\d/;
const MONTHS = "january february march april may june july august september october november december"
  .split(" ");
/** How many moves back a repeat is looked for, which keeps the work linear. */
const WINDOW = 8;

/** Where a move's words and values came from, and where they went. */
export interface Flow {
  /** How many different terms it has. */
  terms: number;
  /** Those that appear nowhere before it. */
  fresh: Set<string>;
  /** The figures and ids among those. */
  freshValues: string[];
  /** The first of those that the agent uses again, and the step where it does. */
  firstUse?: { value: string; step: number };
  /** How many of its fresh terms the agent uses again. */
  reused: number;
  /** How many of its fresh terms are in the agent's last words. */
  inEnding: number;
  /** How many figures and ids that its results brought are in those last words. */
  resultInEnding: number;
  /** The share of the task's terms that it repeats. */
  taskShare: number;
  /** The share of its results' terms that were new to the run. */
  learned: number;
  /** The recent move that did most nearly the same, with a similarity from 0 to 1. */
  likeEarlier: { similarity: number; step?: number };
  /** The similarity of the most similar move to follow. */
  likeLater: number;
}

interface Origin {
  flow: Flow;
  value?: string;
  reused: boolean;
}

/** Each term under one spelling, so that `1,200` in prose is the `1200` of a result. */
export function termsOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const term of text.toLowerCase().match(TERM) ?? []) {
    if (term.length < 3 || term.charCodeAt(0) > 57) terms.add(term);
    else if (!term.includes(",")) terms.add(withoutZeros(term));
    else if (/^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/.test(term)) terms.add(withoutZeros(term.replaceAll(",", "")));
    else for (const part of term.split(",")) terms.add(withoutZeros(part));
  }
  return terms;
}

function withoutZeros(figure: string): string {
  return figure.endsWith("0") && /^\d+\.\d+$/.test(figure) ? String(Number(figure)) : figure;
}

/** Other forms of a given term, such as a rounded figure or a month's number, which do not count as invented. */
function derivedFrom(term: string): string[] {
  if (MONTHS.includes(term)) return [String(MONTHS.indexOf(term) + 1).padStart(2, "0")];
  if (!/\d/.test(term)) return [];
  if (/^\d\d?(?:st|nd|rd|th)$/.test(term)) return [term.slice(0, -2).padStart(2, "0")];
  if (!/^\d+\.\d{3,}$/.test(term)) return term.split("_");
  return [1, 2, 3].map((places) => withoutZeros(Number(term).toFixed(places)));
}

function overlap(a: Set<string>, b: Set<string>): number {
  const [small, large] = a.size < b.size ? [a, b] : [b, a];
  let shared = 0;
  for (const term of small) if (large.has(term)) shared++;
  return shared;
}

class FlowTracer {
  readonly flows: Flow[] = [];
  /** Every term so far. One that the agent was given has no origin. */
  #seen = new Map<string, Origin | undefined>();
  #recent: { flow: Flow; step: number; action: Set<string> }[] = [];
  #task: Set<string>;
  #ending: Set<string>;

  constructor(task: string, ending: string) {
    this.#task = termsOf(task);
    this.#ending = termsOf(ending).difference(this.#task);
    this.read(task);
  }

  /** Notes text that the agent read. `caller` is the move whose result it is. */
  read(text: string, caller?: Flow): void {
    const terms = termsOf(text);
    let learned = 0;
    for (const term of terms) {
      if (this.#seen.has(term)) continue;
      this.#seen.set(term, undefined);
      learned++;
      for (const form of derivedFrom(term)) if (!this.#seen.has(form)) this.#seen.set(form, undefined);
      if (caller && this.#ending.has(term) && VALUE.test(term)) caller.resultInEnding++;
    }
    if (caller) caller.learned = Math.max(caller.learned, learned / Math.max(1, terms.size));
  }

  add({ step, said, did, page }: Move, isEnding: boolean): void {
    const action = termsOf(did || said);
    const terms = did && said ? termsOf(said).union(action) : action;
    const flow: Flow = {
      terms: terms.size,
      fresh: new Set(),
      freshValues: [],
      reused: 0,
      inEnding: 0,
      resultInEnding: 0,
      taskShare: overlap(terms, this.#task) / Math.max(1, this.#task.size),
      learned: 0,
      likeEarlier: { similarity: 0 },
      likeLater: 0,
    };
    for (const term of terms) {
      const origin = this.#seen.get(term);
      if (origin) this.#reuse(origin, step.index, isEnding);
      else if (!this.#seen.has(term)) this.#introduce(term, flow);
    }
    this.#compare(flow, step.index, action);
    this.flows.push(flow);
    if (page) this.read(page, flow);
  }

  #introduce(term: string, flow: Flow): void {
    const value = term.length <= 40 && VALUE.test(term) ? term : undefined;
    this.#seen.set(term, { flow, value, reused: false });
    flow.fresh.add(term);
    if (value) flow.freshValues.push(value);
  }

  #reuse(origin: Origin, step: number, isEnding: boolean): void {
    const { flow, value } = origin;
    if (!origin.reused) flow.reused++;
    origin.reused = true;
    if (isEnding) flow.inEnding++;
    if (value) flow.firstUse ??= { value, step };
  }

  #compare(flow: Flow, step: number, action: Set<string>): void {
    for (const earlier of this.#recent) {
      const shared = overlap(action, earlier.action);
      const similarity = shared / Math.max(1, action.size + earlier.action.size - shared);
      if (similarity >= flow.likeEarlier.similarity) flow.likeEarlier = { similarity, step: earlier.step };
      earlier.flow.likeLater = Math.max(earlier.flow.likeLater, similarity);
    }
    if (this.#recent.push({ flow, step, action }) > WINDOW) this.#recent.shift();
  }
}

function wholeText({ text, reasoning, changed, toolCalls }: Step): string {
  const parts = [text, reasoning, changed?.system, ...toolCalls.map(({ input }) => JSON.stringify(input))];
  // In JSON, an escaped newline or tab would join the word after it.
  return parts.join("\n").replace(/\\[nt]/g, " ");
}

/** The flow of each move. `ending` is the move that holds the agent's last words. */
export function traceFlow(run: Trajectory, moves: readonly Move[], ending: Move | undefined): Flow[] {
  const tracer = new FlowTracer(run.task ?? "", ending?.said ?? "");
  tracer.read(JSON.stringify(run.tools));
  const callers = new Map(moves.flatMap((move) => move.results.map((result) => [result, move] as const)));
  let next = 0;
  for (const step of run.steps.slice(0, (run.focus?.last ?? Infinity) + 1)) {
    const caller = callers.get(step);
    if (step === moves[next]?.step) tracer.add(moves[next], moves[next++] === ending);
    else tracer.read(wholeText(step), caller && tracer.flows[caller.position]);
  }
  return tracer.flows;
}
