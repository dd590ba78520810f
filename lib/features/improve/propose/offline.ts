// Edits made with no judge, from the motif's advice and from what passing runs did instead.

import type { DeclarativeFix, Trigger } from "../../../fix/types.ts";
import { pastsBefore } from "../../../model/past.ts";
import type { Tool } from "../../../model/trajectory.ts";
import type { MotifInfo } from "../../../motif/scan_run.ts";
import type { Site } from "../../replay/request/replayable.ts";
import { type Contrast, repliesOf } from "./contrast.ts";

const sentence = (text: string) => text.trim().replace(/[^.!?]$/, "$&.");

/** The value that at least half of the items give. */
function usual<Item, Value>(items: Item[], valueOf: (item: Item) => Value | undefined): Value | undefined {
  const groups = [...Map.groupBy(items, (item) => JSON.stringify(valueOf(item)))];
  const [, members] = groups.find(([key, { length }]) => key !== undefined && 2 * length >= items.length) ??
    [];
  return members && valueOf(members[0]);
}

const IRREGULAR: Record<string, string> = { is: "are", was: "were", has: "have", does: "do", goes: "go" };
const afterYou = (verb: string) =>
  IRREGULAR[verb] ?? verb.replace(/ies$/, "y").replace(/(?<=sh|ch|ss)es$|(?<!s)s$/, "");

/** Advice speaks to the developer. Where it says what to tell the agent, that part is the rule, said to it. */
function ruleIn(advice: string): string {
  const [, that, rule] = /^(?:Tell|Have) the agent (?:to |(that ))?(.*)/s.exec(advice) ?? [];
  if (!rule) return sentence(advice);
  const told = rule.replace(/, (?:or|and) (?:have|take|mark|turn|stop its)\b.*/s, "");
  const direct = told.replace(/\bits\b/g, "your")
    .replace(
      /\b(before|until|when|if|that|what) it (\w+)/g,
      (_, word, verb) => `${word} you ${afterYou(verb)}`,
    );
  return sentence(that ? `Remember that ${direct}` : direct[0].toUpperCase() + direct.slice(1));
}

/** What the passing run did in place of the failing reply, as a rule about tools. */
function contrastRule({ failing, passing }: Contrast): string | undefined {
  if (!passing) return undefined;
  const [wrong, right] = [failing, passing].map(({ step }) => step.toolCalls.at(0)?.name);
  if (wrong === right) return undefined;
  if (!wrong) return `Call ${right} before you give your answer.`;
  const comesLater = repliesOf(passing.run, passing.step.thread)
    .some(({ index, toolCalls }) =>
      index > passing.step.index && toolCalls.some(({ name }) => name === wrong)
    );
  if (comesLater) {
    return right ? `Call ${right} before you call ${wrong}.` : `Ask the user before you call ${wrong}.`;
  }
  return `Before you call ${wrong}, check that the rules allow it. If not, ${
    right ? `call ${right}` : "say so"
  }.`;
}

function triggerBefore({ run, step }: Site): Trigger | undefined {
  const past = pastsBefore(run, step.index).before(step);
  const last = past.last();
  if (last?.role !== "tool") return undefined;
  const tool = past.callOf(last)?.name;
  return last.error === undefined ? (tool ? { tool } : undefined) : { failed: true };
}

export function offlineProposals(motif: MotifInfo, contrasts: Contrast[], tools: Tool[]): DeclarativeFix[] {
  const { description, advice } = motif;
  const warning = description &&
    `Avoid this mistake: ${sentence(description)}${advice ? ` ${sentence(advice)}` : ""}`;
  const [rule, instead] = [advice && ruleIn(advice), usual(contrasts, contrastRule)];
  const best = rule || instead || warning;
  const called = usual(contrasts, ({ failing }) => failing.step.toolCalls.at(0)?.name);
  const tool = tools.find(({ name }) => name === called);
  const trigger = usual(contrasts, ({ failing }) => triggerBefore(failing));
  const inTool = (
    text: string,
  ) => [{ name: called!, description: `${tool?.description ?? ""} ${text}`.trim() }];
  const proposals: (DeclarativeFix | "" | undefined)[] = [
    rule && { name: "advice-in-prompt", appendSystem: rule },
    instead && { name: "contrast-in-prompt", appendSystem: instead },
    warning && { name: "warning-in-prompt", appendSystem: warning },
    tool && rule && { name: "advice-in-tool", editTools: inTool(rule) },
    tool && instead && { name: "contrast-in-tool", editTools: inTool(instead) },
    best && { name: "hint", hint: best, ...trigger && { trigger } },
  ];
  return proposals.filter((proposal) => typeof proposal === "object");
}
