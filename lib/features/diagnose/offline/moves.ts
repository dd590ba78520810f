import { type Action, actionOf, failureOf } from "../../../signals/mod.ts";
import type { Hit } from "../../../model/motif.ts";
import { focusedSteps } from "../../../model/steps.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";

const NOTHING_FOUND =
  /\bno (?:\w{1,12} )?(?:results?|match(?:es)?|records?|data|items?|documents?)\b|(?:^|: ?)\s{0,9}(?:\[\]|\{\}|None|null)\s{0,9}$|\boutput: 0?\s{0,9}$/i;
const ACTION_IN_TEXT =
  /```(?:python|py|sh|bash|shell|js|javascript|sql)\r?\n|<(?:action|tool_call|execute\w{0,9}|function=\w{1,60})>|^Action:/m;
/** A browsing agent's reply is one line on what it did, and then the page. */
const BROWSES = /^(?:I (?:typed|clicked|scrolled|hovered|navigated)\b|Address: )[^\n]{0,500}\n/;
/** Arguments that say how much to read or how long to wait. Their figures mean nothing to the task. */
const SETTING = /^(?:offset|(?:head_)?limit|timeout(?:_ms)?|view_range|(?:start|end)_line)$/;
const TOOL_IN_TEXT = /\b(?:tool|action|name)"?: ?"?([\w.-]{2,60})/i;

/** A step that the agent took, with what it did and what came of it. */
export interface Move {
  step: Step;
  /** Its place among the run's moves. */
  position: number;
  /** The move before it, and the one after, in its thread. */
  previous?: Move;
  next?: Move;
  /** Its prose and reasoning. */
  said: string;
  /** Its calls' arguments, or the code that it wrote in its text. */
  did: string;
  actions: Action[];
  /** The page that it reports, which the agent read and did not write. */
  page?: string;
  /** The tool that it calls, if the agent has called only others so far. */
  newTool?: string;
  /** The results of its calls. */
  results: Step[];
  /** Why one of them failed. */
  failure?: string;
  foundNothing: boolean;
  /** What a person said directly after it. */
  reply?: Step;
  hits: Hit[];
}

function isAgents(step: Step): boolean {
  return step.decision !== undefined || (step.role === "assistant" && !step.injected);
}

/** Arguments without their names, which every call of a tool shares. */
function valuesIn(input: unknown): string {
  return typeof input === "object" && input
    ? Object.entries(input).map(([name, value]) => SETTING.test(name) ? "" : valuesIn(value)).join("\n")
    : String(input ?? "");
}

function moveOf(step: Step, position: number, actsInText: boolean, previous?: Move): Move {
  const { text, reasoning, toolCalls, decision } = step;
  const start = actsInText ? text.search(ACTION_IN_TEXT) : -1;
  const calls = toolCalls.map(({ input }) => valuesIn(input)).join("\n");
  const browsing = actsInText ? BROWSES.exec(text)?.[0] : undefined;
  const prose = browsing ?? text;
  return {
    step,
    position,
    previous,
    said: reasoning ? `${reasoning}\n${prose}` : prose,
    did: decision
      ? `${decision.name} ${decision.chosen}`
      : browsing ?? (start < 0 ? calls : codeIn(text, start)),
    page: browsing && text.slice(browsing.length),
    actions: toolCalls.map((call) => actionOf(call)),
    results: [],
    failure: step.error,
    foundNothing: false,
    hits: [],
  };
}

function codeIn(text: string, start: number): string {
  if (!text.startsWith("```", start)) return text.slice(start);
  return text.split("```").filter((_part, index) => index % 2 === 1).join("\n");
}

function addResult(move: Move, result: Step): void {
  move.results.push(result);
  move.failure ??= failureOf(result);
  move.foundNothing ||= result.text.length < 400 && NOTHING_FOUND.test(result.text);
}

function markNewTools(moves: Move[]): void {
  const used = new Set<string>();
  for (const move of moves) {
    const tool = move.step.toolCalls[0]?.name ?? TOOL_IN_TEXT.exec(move.did.slice(0, 80))?.[1];
    if (tool === undefined || used.has(tool)) continue;
    if (used.add(tool).size > 1) move.newTool = tool;
  }
}

/** The agent's steps in focus. In a trace with no replies or decisions, its spans are all that it did. */
export function movesOf(run: Trajectory, hits: readonly Hit[]): Move[] {
  const steps = focusedSteps(run);
  const isMove = steps.some(isAgents) ? isAgents : ({ role }: Step) => role === "span";
  // Code in a reply counts as an action only if the agent makes no tool calls at all.
  const actsInText = run.steps.every(({ toolCalls }) => toolCalls.length === 0);
  const moves: Move[] = [];
  const latest = new Map<number, Move>();
  const byCall = new Map<string | undefined, Move>();
  const owners = new Map<number, Move>();
  for (const step of steps) {
    let move = latest.get(step.thread);
    if (isMove(step)) {
      const made = moveOf(step, moves.length, actsInText, move);
      if (move) move.next = made;
      latest.set(step.thread, move = made);
      moves.push(made);
      for (const { id } of step.toolCalls) byCall.set(id, made);
    } else if (step.role === "tool") {
      move = byCall.get(step.toolCallId) ?? move;
      if (move) addResult(move, step);
    } else {
      if (move && step.role === "user" && !step.injected) move.reply ??= step;
      if (move && step.role === "span") move.failure ??= step.error;
      continue;
    }
    if (move) owners.set(step.index, move);
  }
  // A hit on a result counts against the step that made the call.
  for (const hit of hits) owners.get(hit.step)?.hits.push(hit);
  markNewTools(moves);
  return moves;
}

export function acts({ did, actions }: Move): boolean {
  return did !== "" || actions.length > 0;
}
