import { withoutUndefined } from "../../../model/json.ts";
import type { Hit } from "../../../model/motif.ts";
import { citationOf } from "../../../model/run_name.ts";
import { elapsed, resultsOf } from "../../../model/steps.ts";
import { groupDigits } from "../../../model/text.ts";
import type { RunCitation, Step, ToolCall, Usage } from "../../../model/trajectory.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted, spansOf, type StepLink, stepLink, type Text, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dateTime, dollars, duration, percent } from "../../../render/format.ts";
import { callBlock, type Detail, source } from "./call.ts";
import { threadName } from "./charts.ts";
import { type MarkedRun, marksOf, type Remarks } from "./marks.ts";

/** One step in full, as `inspect --step` gives it. */
export interface StepInspection extends Step, RunCitation {
  /** Always `step`. */
  kind: "step";
  /** The motifs that fired here. */
  hits: Hit[];
  /** The sub-agent whose step it is. */
  agent?: string;
  /** The results of its calls. */
  results?: Step[];
  /** For a tool's result, the call that it answers, and the step that made it. */
  answers?: { step: number; call: ToolCall };
}

/** Nothing for a step that took no time. */
export function timeTaken({ start, end }: Step): string | undefined {
  const time = elapsed(start, end);
  return time ? duration(time) : undefined;
}

/** A recorded request whose reply has not come yet. */
export function isWaiting({ call, end, error, text, toolCalls }: Step): boolean {
  return call !== undefined && end === undefined && error === undefined && !text && toolCalls.length === 0;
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
    status: isWaiting(step) ? "waiting" : step.error !== undefined && toned("bad", "failed"),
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

/** In a transcript, a step's facts should not push the next step out of sight. */
function inOneLine(facts: Block): block.Parts {
  const items = facts.type === "facts" ? facts.items : [];
  const spans = items.flatMap(([label, value], at) => [`${at ? " · " : ""}${label} `, ...spansOf(value)]);
  return items.length && block.text(spansOf(spans).map((span) => ({ ...span, tone: span.tone ?? "muted" })));
}

function section(title: Text, text: string | undefined, options: Parameters<typeof block.quote>[1]): Block[] {
  return text?.trim() ? [block.text(title), block.quote(text, options)] : [];
}

/** Where a step stands in its run. */
export interface StepContext extends Detail {
  run?: Omit<StepLink, "step">;
  resultOf?(call: ToolCall): Step | undefined;
}

function answerOf(step: Step, { run = { trajectory: "" } }: StepContext) {
  const at = { ...run, step: step.index };
  const [status, time] = [
    step.error === undefined ? toned("muted", "Result") : toned("bad", "Failed"),
    timeTaken(step),
  ];
  const title = [
    status,
    toned("muted", " in "),
    toned("muted", run.trajectory ? stepLink(at) : `step ${at.step}`),
    toned("muted", time ? `, after ${time}` : ""),
  ];
  return { at, title, step };
}

/** Everything that a step holds, in the order in which it happened, with each call's result beneath it. */
export function stepBody(step: Step, context: StepContext = {}): Block[] {
  const { error, text, role, injected } = step;
  const detail = { whole: context.whole };
  const before = [
    ...section(toned("muted", "New system prompt"), step.changed?.system, detail),
    ...section(toned("muted", "Reasoning"), step.reasoning, { syntax: "markdown", ...detail }),
    ...section(toned("bad", "Error"), error && text.includes(error) ? undefined : error, detail),
  ];
  const syntax = role === "assistant" && !injected ? "markdown" : undefined;
  const calls = step.toolCalls.map((call) => {
    const result = context.resultOf?.(call);
    const title = [toned("muted", "Calls "), toned("code", call.name)];
    return callBlock(title, call, result && answerOf(result, context), detail);
  });
  const blocks = block.all(
    before,
    text.trim() && [
      before.length && block.remark("Text"),
      syntax && !/^\s*[{[]\s*["{]/.test(text)
        ? block.quote(text, { syntax, ...detail })
        : source(text, undefined, detail),
    ],
    calls,
    context.whole ? stepFacts(step) : inOneLine(stepFacts(step)),
  );
  return blocks.length ? blocks : [block.remark("Empty.")];
}

/** A step with the other halves of its calls, and what has been said about it. */
export function stepInRun(run: MarkedRun, step: Step): Omit<StepInspection, "kind"> & Remarks {
  const { hits = [], suspects, annotations, outcome, steps, threads } = run;
  const isAsked = ({ id }: ToolCall) => id === step.toolCallId;
  const reply = step.role === "tool"
    ? steps.findLast(({ index, thread, toolCalls }) =>
      index < step.index && thread === step.thread && toolCalls.some(isAsked)
    )
    : undefined;
  const answers = step.toolCalls.length ? resultsOf(steps.slice(step.index)) : undefined;
  return withoutUndefined({
    ...citationOf(run),
    ...step,
    agent: step.thread ? threadName(threads, step.thread) : undefined,
    results: answers && step.toolCalls.flatMap((call) => answers.get(call) ?? []),
    answers: reply && { step: reply.index, call: reply.toolCalls.find(isAsked)! },
    hits: hits.filter((hit) => hit.step === step.index),
    suspects: outcome?.success ? undefined : suspects,
    annotations,
  });
}

export function stepView(step: Step & Remarks & Partial<StepInspection>): Block[] {
  const { index, role, name, thread, trajectory = "", key, results = [], answers } = step;
  const agent = step.agent ?? (thread ? `thread ${thread}` : undefined);
  const note = [agent, trajectory && `run ${trajectory}`].filter(Boolean).join(" of ");
  const paired = resultsOf([step, ...results]);
  const context = { run: { trajectory, key }, resultOf: (call: ToolCall) => paired.get(call), whole: true };
  const asked = ({ step: at, call }: NonNullable<typeof answers>) => {
    const title = [
      toned("code", call.name),
      toned("muted", ", called in "),
      stepLink({ trajectory, key, step: at }),
    ];
    return callBlock(title, call, answerOf(step, context), { whole: true });
  };
  return block.all(
    {
      type: "heading",
      text: `Step ${index}: ${role}${name ? ` ${name}` : ""}`,
      note,
      of: answers ? undefined : { trajectory, key, step: index },
    },
    marksOf(step).filter((mark) => mark.step === index).map(({ tone, label, note }) =>
      block.callout(tone, [toned("strong", label), quoted(note && `: ${note}`)])
    ),
    answers ? [asked(answers), stepFacts(step)] : stepBody(step, context),
  );
}
