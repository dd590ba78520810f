import { argumentsText } from "../../../model/arguments.ts";
import type { Hit } from "../../../model/motif.ts";
import { elapsed } from "../../../model/steps.ts";
import { groupDigits } from "../../../model/text.ts";
import type { RunCitation, Step, Usage } from "../../../model/trajectory.ts";
import { type Block, quoted, type Text, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { dateTime, dollars, duration, percent } from "../../../render/format.ts";
import { marksOf, type Remarks } from "./marks.ts";

/** One step in full, as `inspect --step` gives it. */
export interface StepInspection extends Step, RunCitation {
  /** Always `step`. */
  kind: "step";
  /** The motifs that fired here. */
  hits: Hit[];
}

/** Nothing for a step that took no time. */
export function timeTaken({ start, end }: Step): string | undefined {
  const time = elapsed(start, end);
  return time ? duration(time) : undefined;
}

function usageText({ input, output, cacheRead, reasoning }: Usage): string {
  const part = (amount: number | undefined, name: string) =>
    amount ? ` (${groupDigits(amount)} ${name})` : "";
  const prompt = `${groupDigits(input)} in${part(cacheRead, "cached")}`;
  return `${prompt}, ${groupDigits(output)} out${part(reasoning, "reasoning")}`;
}

function stepFacts(step: Step): Block {
  const { decision, call, usage, cost, confidence, start } = step;
  return block.facts({
    chose: decision &&
      [toned("strong", decision.chosen), toned("muted", ` of ${decision.options.join(", ")}`)],
    sure: decision?.confidence !== undefined && percent(decision.confidence),
    status: step.error !== undefined && toned("bad", "failed"),
    model: step.model,
    tokens: usage && usageText(usage),
    cost: cost !== undefined && dollars(cost),
    started: start !== undefined && dateTime(start),
    took: timeTaken(step),
    stopped: step.stopReason,
    confidence: confidence !== undefined && percent(confidence),
    request: call && `${call.dialect}, ${call.status ? `status ${call.status}` : "no answer"}`,
    reply: call?.played && "played back from a recording",
    "changed by": call?.fixes?.join(", "),
    "tools now": step.changed?.tools?.join(", "),
    "written by": step.injected && (step.name ?? "the agent's harness"),
  });
}

function section(title: Text, text: string | undefined): Block[] {
  return text?.trim() ? [block.text(title), { type: "quote", text }] : [];
}

/** Everything that a step holds, in the order in which it happened. */
export function stepBody(step: Step): Block[] {
  const { error, text } = step;
  const before = [
    ...section(toned("muted", "New system prompt"), step.changed?.system),
    ...section(toned("muted", "Reasoning"), step.reasoning),
    ...section(toned("bad", "Error"), error && text.includes(error) ? undefined : error),
  ];
  const blocks = block.all(
    before,
    text.trim() && [before.length && block.remark("Text"), { type: "quote", text }],
    step.toolCalls.map((call) =>
      section([toned("muted", "Calls "), toned("code", call.name)], argumentsText(call) || "no arguments")
    ),
    stepFacts(step),
  );
  return blocks.length ? blocks : [block.remark("Empty.")];
}

export function stepView(step: Step & Remarks & { trajectory?: string }): Block[] {
  const { index, role, name, thread, trajectory } = step;
  const note = [thread && `thread ${thread}`, trajectory && `run ${trajectory}`].filter(Boolean).join(" of ");
  return [
    block.heading(`Step ${index}: ${role}${name ? ` ${name}` : ""}`, note),
    ...marksOf(step).filter((mark) => mark.step === index).map(({ tone, label, note }) =>
      block.callout(tone, [toned("strong", note ? `${label}: ` : label), quoted(note)])
    ),
    ...stepBody(step),
  ];
}
