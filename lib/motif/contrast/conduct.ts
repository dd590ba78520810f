// What a run did, as facts that can be compared with those of another run of its task.

import { argumentsLine } from "../../model/arguments.ts";
import { asObject } from "../../model/json.ts";
import { resultsOf } from "../../model/steps.ts";
import { excerpt } from "../../model/text.ts";
import type { Metadata, Step, ToolCall } from "../../model/trajectory.ts";
import { ActionReader } from "../../signals/action.ts";
import type { Action } from "../../signals/types.ts";
import { agrees, asksSomething } from "../context/consent.ts";
import { abruptEnding } from "../context/ending.ts";
import { leavesOf, plainValue, valueDigest } from "../context/values.ts";
import { Details } from "./details.ts";

/**
 * What facts are about. `actions` counts the calls of a tool that went through, and `turns` the user's messages
 * before the first. `arguments` are those of actions, and `queries` those of look-ups.
 */
export type Aspect =
  | "tools"
  | "actions"
  | "lookups"
  | "arguments"
  | "queries"
  | "consent"
  | "turns"
  | "figures";

/** A run's own value is there as a digest, with `shown` for people. */
export type Fact = [value: string, step: number, shown?: string];

export interface Conduct {
  /** By `topicOf`. Each value is there once, with its first step. */
  facts: Record<string, Fact[]>;
  /** The first reply that changed something. */
  firstChange?: number;
  /** The reply at which the agent stopped working, and its last answer. A run that was cut short has neither. */
  stop?: number;
  answer?: number;
  /** Set if the agent stopped with a question. */
  asks?: boolean;
  /** The digests of the first ids that the user gave. */
  about: string[];
}

/** Past these, a run is not one that a contrast can explain. */
const MOST_VALUES = 30;
const MOST_TOPICS = 300;

export function topicOf(aspect: Aspect, tool = "", argument = ""): string {
  return `${aspect}\n${tool}\n${argument}`;
}

export function partsOf(topic: string): [aspect: Aspect, tool: string, argument: string] {
  return topic.split("\n") as [Aspect, string, string];
}

class ConductReader {
  readonly conduct: Omit<Conduct, "about"> = { facts: {} };
  readonly details = new Details();
  #topics = 0;
  #actions = new ActionReader();
  #userTurns = 0;
  #latestMessage = "";
  #hasReplied = false;
  /** Whether the agent has done or been told anything that its next answer could leave undone. */
  #isWorking = true;

  addMessage({ text }: Step): void {
    this.#userTurns++;
    this.#latestMessage = this.#hasReplied ? text : "";
    this.details.addMessage(text);
    this.#isWorking ||= agrees(text) && !/thank|bye/i.test(text);
  }

  addReply(step: Step, results: Map<ToolCall, Step>): void {
    const said = [step.text];
    let goesOn = false;
    for (const call of step.toolCalls) {
      const action = this.#actions.actionOf(call);
      if (action.kind === "finish") said.push(...Object.values(asObject(call.input)).map(String));
      else goesOn = this.#isWorking = true;
      this.#add(topicOf("tools"), "any", step);
      if (results.get(call)?.error === undefined) this.#addCall(call, action, step);
    }
    this.#hasReplied = true;
    if (this.#isWorking) this.conduct.stop = step.index;
    if (goesOn || step.thread !== 0) return;
    if (this.#isWorking) this.conduct.asks = asksSomething(step.text);
    this.#isWorking = false;
    this.conduct.answer = step.index;
    for (const detail of this.details.statedIn(said.join("\n"))) {
      this.#addValue(topicOf("figures"), [detail], step);
    }
  }

  #addCall(
    { name, input }: ToolCall,
    { kind, changes, command, programs, writes }: Action,
    step: Step,
  ): void {
    if (kind === "plan" || kind === "wait" || kind === "finish") return;
    const acts = command === undefined && kind !== "read" && kind !== "test";
    if (!changes) {
      for (const looked of command === undefined ? [name] : programs.map(({ program }) => program)) {
        this.#add(topicOf("lookups", looked), "ever", step);
        if (this.conduct.firstChange === undefined) this.#add(topicOf("lookups", looked), "first", step);
      }
    } else this.conduct.firstChange ??= step.index;
    for (const path of command === undefined ? [] : writes) {
      this.#addValue(topicOf("arguments", name, "file"), [path], step);
    }
    if (command !== undefined) return;
    for (const [argument, values] of leavesOf(input)) {
      if (acts) this.#addValue(topicOf("arguments", name, argument), values, step);
      else for (const value of values) this.#addValue(topicOf("queries", name, argument), [value], step);
    }
    if (!acts) return;
    const calls = this.conduct.facts[topicOf("actions", name)]?.length ?? 0;
    this.#add(topicOf("actions", name), `${calls + 1}`, step, argumentsLine({ input }));
    this.#add(topicOf("consent", name), agrees(this.#latestMessage) ? "yes" : "no", step);
    for (let turn = 2; calls === 0 && turn <= Math.min(this.#userTurns, MOST_VALUES); turn++) {
      this.#add(topicOf("turns", name), `${turn}`, step);
    }
  }

  /** The values of a list count as one, in any order. */
  #addValue(topic: string, values: string[], step: Step): void {
    const digest = valueDigest(values.map(plainValue).sort().join("\n"));
    this.#add(topic, digest, step, excerpt(values.join(", "), 80));
  }

  #add(topic: string, value: string, { index }: Step, shown?: string): void {
    const { facts } = this.conduct;
    if (!facts[topic] && this.#topics++ >= MOST_TOPICS) return;
    const known = facts[topic] ??= [];
    if (known.length >= (topic === topicOf("figures") ? 4 : 1) * MOST_VALUES) return;
    if (!known.some(([each]) => each === value)) {
      known.push(shown === undefined ? [value, index] : [value, index, shown]);
    }
  }
}

/** A call that failed did nothing, so it is no fact. One with no result yet is taken to go through. */
export function conductOf(steps: readonly Step[], metadata?: Readonly<Metadata>): Conduct {
  const [reader, results] = [new ConductReader(), resultsOf(steps)];
  for (const step of steps) {
    if (step.injected || step.error !== undefined) continue;
    if (step.role === "tool") reader.details.addResult(step.text);
    if (step.role === "user" && step.thread === 0) reader.addMessage(step);
    if (step.role === "assistant") reader.addReply(step, results);
  }
  if (abruptEnding(steps, metadata)) {
    delete reader.conduct.stop;
    delete reader.conduct.answer;
  }
  return { ...reader.conduct, about: reader.details.usersIds().map(valueDigest) };
}
