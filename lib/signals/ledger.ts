import { CallIndex } from "../model/call_index.ts";
import { isObject } from "../model/json.ts";
import type { Past } from "../model/motif.ts";
import { StepTracker } from "../model/past.ts";
import { callKey } from "../model/steps.ts";
import type { Step, ToolCall } from "../model/trajectory.ts";
import { ActionReader } from "./action.ts";
import { failureOfCall } from "./answers.ts";
import { editsOf, fileName } from "./edits.ts";
import { isDeclined } from "./failure.ts";
import { rejectionIn } from "./rejection.ts";
import type { Action, Attempt, Ledger, Observation } from "./types.ts";

/** How many calls back a motif looks, which keeps a scan linear. */
export const LOOK_BACK = 30;
const SHELL_STATE = /^(?:cd|pushd|popd|export|set|source|\.)$/;

class ThreadLedger implements Ledger {
  readonly attempts: Attempt[] = [];
  readonly observations: Observation[] = [];
  unread: Observation[] = [];
  userSpokeAt = -1;
  request = "";
  rejectedAt = -1;
  lastTest?: Attempt;
  readonly files = new Map<string, Attempt>();
  readonly ownFiles = new Set<string>();
  readonly workingTools = new Set<string>();
  #hidesKnowledge = false;
  #previous?: Step;
  #observed?: Observation;
  #byKey = new Map<string, Attempt>();
  #byId = new CallIndex<Attempt>();
  #actions = new ActionReader();
  #reply?: { step: Step; attempts: Attempt[] };

  get hasHiddenPast(): boolean {
    return this.#hidesKnowledge || this.userSpokeAt < 0;
  }

  /** Most motifs ask this of every step, and a closure here would be allocated for each. */
  attemptsOf(step: Step): Attempt[] {
    if (step.toolCalls.length === 0) return [];
    return this.#reply?.step === step ? this.#reply.attempts : this.#readReply(step);
  }

  #readReply(step: Step): Attempt[] {
    const attempts = step.toolCalls.map((call, offset) => this.#attempt(call, step, offset));
    this.#reply = { step, attempts };
    return attempts;
  }

  answeredBy(result: Step): Attempt | undefined {
    const id = result.toolCallId;
    if (id !== undefined) return this.#byId.get(id);
    const last = this.attempts.at(-1);
    // In a run that was built by hand, a result may not name its call.
    return result.role === "tool" && last?.step.toolCalls.length === 1 && !last.result ? last : undefined;
  }

  /** Several motifs ask about a result before it is added, and its failure is slow to read. */
  observationOf(step: Step): Observation {
    if (this.#observed?.step === step) return this.#observed;
    const attempt = this.answeredBy(step);
    return this.#observed = { step, attempt, failure: failureOfCall(step, attempt) };
  }

  recent(): Attempt[] {
    return this.attempts.slice(-LOOK_BACK).reverse();
  }

  changedSince(earlier: Attempt): boolean {
    if (this.userSpokeAt > earlier.step.index || this.attempts.length - earlier.position > LOOK_BACK) {
      return true;
    }
    for (let at = earlier.position + 1; at < this.attempts.length; at++) {
      if (this.attempts[at].key !== earlier.key && mayHaveChanged(this.attempts[at])) return true;
    }
    return false;
  }

  add(step: Step): void {
    if (rejectionIn(step, this.#previous) !== undefined) this.rejectedAt = step.index;
    else if (step.role === "user" && !step.injected) {
      [this.userSpokeAt, this.request] = [step.index, step.text];
    }
    this.#previous = step;
    this.#hidesKnowledge ||= hidesKnowledge(step);
    if (step.role === "tool") this.#addResult(step);
    if (step.role === "assistant" && this.unread.length) this.unread = [];
    for (const attempt of this.attemptsOf(step)) {
      this.attempts.push(attempt);
      this.#byKey.set(attempt.key, attempt);
      this.#byId.set(attempt.call.id, attempt);
    }
  }

  #addResult(step: Step): void {
    const observation = this.observationOf(step);
    const { attempt, failure } = observation;
    this.#observed = undefined;
    this.observations.push(observation);
    this.unread.push(observation);
    if (failure !== undefined && isDeclined(step)) this.userSpokeAt = step.index;
    if (!attempt) return;
    attempt.result = step;
    attempt.failure = failure;
    if (failure === undefined) this.workingTools.add(attempt.call.name);
    if (attempt.kind === "test") this.lastTest = attempt;
    if (failure !== undefined && (attempt.command === undefined || attempt.kind === "read")) return;
    for (const name of filesMade(attempt)) if (!this.files.has(name)) this.ownFiles.add(name);
    for (const path of attempt.reads) this.files.set(fileName(path), attempt);
    for (const path of attempt.writes) this.files.set(fileName(path), attempt);
  }

  #attempt(call: ToolCall, step: Step, offset: number): Attempt {
    const action = this.#actions.actionOf(call);
    const { kind, changes, command, programs, reads, writes } = action;
    const key = keyOf(call, action);
    const position = this.attempts.length + offset;
    const previous = this.#byKey.get(key);
    return {
      kind,
      changes,
      command,
      programs,
      reads,
      writes,
      edits: editsOf(call, action),
      call,
      step,
      key,
      position,
      previous,
      result: undefined,
      failure: undefined,
    };
  }
}

function filesMade({ command, edits, programs }: Attempt): string[] {
  if (command === undefined) return [];
  const written = edits.filter(({ before }) => before === undefined).map(({ path }) => path);
  const printed = command.includes(">>") ? [] : programs.flatMap(({ outputs }) => outputs);
  return [...written, ...printed].map(fileName);
}

function mayHaveChanged({ kind, programs, command, failure }: Attempt): boolean {
  if (programs.some(({ program }) => SHELL_STATE.test(program))) return true;
  // A command that fails may have done part of its work first.
  return kind !== "read" && kind !== "plan" && (failure === undefined || command !== undefined);
}

/** A shell call's folder, time limit and permissions count, but not the words that explain it. */
function keyOf({ name, input }: ToolCall, { command }: Action): string {
  if (command === undefined || !isObject(input)) return callKey({ name, input });
  const { description: _description, justification: _justification, explanation: _explanation, ...rest } =
    input;
  return callKey({ name, input: rest });
}

function hidesKnowledge({ role, name, injected, text }: Step): boolean {
  // Aider sends files and a map of the repository, and its history has neither.
  if (role === "span" && name === "aider") return true;
  if (role === "user" && injected) {
    return /\b(?:summary|summarized|continued from)\b/i.test(text.slice(0, 300));
  }
  return role !== "assistant" && text.length < 2000 && text.includes("[") &&
    /\[(?:image|document|audio|file)\b/i.test(text);
}

const tracker = new StepTracker(() => new ThreadLedger(), (ledger, step) => ledger.add(step));

export function observationOf(result: Step, past: Past): Observation {
  return past.track(tracker).observationOf(result);
}

/**
 * The calls and results of a thread so far, with what each call does and whether it failed.
 *
 * @example
 * ```ts
 * import type { Motif } from "@hindcast/toolkit";
 * import { ledgerOf } from "@hindcast/toolkit/signals";
 *
 * const testsAreFailing: Motif["detect"] = (_step, past) => ledgerOf(past).lastTest?.failure ?? false;
 * ```
 */
export function ledgerOf(past: Past): Ledger {
  return past.track(tracker);
}
