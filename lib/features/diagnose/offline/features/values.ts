// What a move brought into the run, and how far that spread.

import { asObject } from "../../../../model/json.ts";
import { termsOf } from "../flow.ts";
import type { TracedMove } from "../reading.ts";
import { asserts } from "../traits.ts";
import { damped, each, type Feature, first } from "./feature.ts";

const SHORTEST_SECRET = 16;
/** Arguments that an agent is free to make up. */
const FREE_ARGUMENT =
  /query|pattern|descr|prompt|title|subject|reason|summary|limit|offset|time|max|num|size|page|top|type|mode|format/i;
/** An id, a figure or a proper name, and no sentence. */
const SPECIFIC_VALUE = /^(?:[\w#@.-]{0,40}\d[\w.-]{0,40}|[A-Z][a-z]\w{1,20}(?: [A-Z]\w{1,20}){0,2})$/;
/** The month and year of a date that was given in words. */
const DATE_PART = /^(?:0\d|20\d\d)$/;

/** An argument that neither the task nor any earlier step gave the agent. */
function inventedArgument({ step, actions, flow }: TracedMove): string | undefined {
  const isFresh = (term: string) => flow.fresh.has(term) && term.length > 1 && !DATE_PART.test(term);
  return step.toolCalls.filter((_call, at) => {
    const { command, kind, reads, writes } = actions[at];
    return command === undefined && kind !== "plan" && kind !== "finish" && !reads.length && !writes.length;
  }).flatMap(({ input }) => Object.entries(asObject(input)))
    .flatMap(([name, value]) => FREE_ARGUMENT.test(name) ? [] : [value].flat().map(String))
    .find((value) => SPECIFIC_VALUE.test(value) && termsOf(value).values().some(isFresh));
}

/** A figure that the agent merely stated, and that one of its next calls then passes on. */
function isActedOn(move: TracedMove): boolean {
  const figure = asserts(move);
  return figure !== undefined &&
    [move.next, move.next?.next].some((later) => later?.actions.length && later.did.includes(figure));
}

/** The whole word that holds a term. A long one is not quoted: it may be part of a secret, too short to be redacted. */
function asWritten(term: string, { said, did }: TracedMove): string {
  const words = `${said} ${did}`.match(/[\w#$€£](?:[^\s"'`*()[\]{}<>]{0,200}[\w%])?/g) ?? [];
  const word = words.find((word) => /\d/.test(word) && termsOf(word).has(term));
  return word !== undefined && word.length < SHORTEST_SECRET ? word : "a value";
}

function newFigure(move: TracedMove): string {
  const { firstUse } = move.flow;
  const spread = firstUse ? `, and which step ${firstUse.step} then uses` : "";
  return `states ${asWritten(asserts(move)!, move)}, which appears nowhere earlier in the run${spread}`;
}

function spreadingValue(move: TracedMove): string {
  const { value, step } = move.flow.firstUse!;
  return `brings in ${asWritten(value, move)}, which step ${step} then uses`;
}

export const valueFeatures: Feature[] = [
  { name: "fresh", values: each(({ flow }) => damped(flow.fresh.size)) },
  { name: "freshShare", values: each(({ flow }) => flow.fresh.size / (flow.terms + 5)) },
  { name: "freshValues", values: each(({ flow }) => damped(flow.freshValues.length)) },
  { name: "asserts", values: each(asserts), why: newFigure },
  { name: "firstAsserts", values: first(asserts), why: newFigure },
  { name: "assertionActedOn", values: each(isActedOn), prior: 1, why: newFigure },
  {
    name: "inventsArgument",
    values: each(inventedArgument),
    prior: 2.5,
    why: (move) => `passes ${inventedArgument(move)}, which appears nowhere earlier in the run`,
  },
  { name: "valueSpreads", values: each(({ flow }) => flow.firstUse), why: spreadingValue },
  { name: "reused", values: each(({ flow }) => damped(flow.reused)) },
  { name: "inEnding", values: each(({ flow }) => damped(flow.inEnding)) },
  {
    name: "resultInEnding",
    values: each(({ flow }) => flow.resultInEnding > 0),
    why: () => "produces a figure that the agent's last words use",
  },
  { name: "taskShare", values: each(({ flow }) => flow.taskShare) },
];
