import { digestOf } from "../../model/digest.ts";
import type { JsonObject } from "../../model/json.ts";
import { focusedSteps, inputText, resultsOf } from "../../model/steps.ts";
import type { Metadata, Step, ToolCall, Trajectory } from "../../model/trajectory.ts";
import { type Attributes, encodeAttributes, genAiMessage, nanoseconds } from "./otlp_values.ts";
import { type TimeRange, timesOf } from "./otlp_times.ts";

const [INTERNAL, CLIENT] = [1, 3];
const STATUS_ERROR = 2;

interface Span extends TimeRange {
  /** Unique within the run; its id is made from it. */
  key: string;
  parent?: string;
  name: string;
  kind?: number;
  error?: string;
  attributes: Attributes;
  events?: JsonObject[];
}

/** A run as one OTLP export request, by the GenAI conventions: an agent span for each thread, with its calls inside. */
export function traceOf(run: Trajectory, withText: boolean, now: number): JsonObject {
  const spans = new TraceWriter(run, withText, now).spans();
  // Ids such as tau-bench's `0/0` repeat from set to set.
  const traceId = digestOf(`${run.key} ${run.id}`, 32);
  const idOf = (key: string) => digestOf(`${traceId} ${key}`, 16);
  const encoded = spans.map((
    { key, parent, name, kind = INTERNAL, start, end, error, attributes, events },
  ) => ({
    traceId,
    spanId: idOf(key),
    parentSpanId: parent && idOf(parent),
    name: name.toWellFormed(),
    kind,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: encodeAttributes({ ...attributes, "error.type": error === undefined ? undefined : "_OTHER" }),
    events,
    status: error === undefined ? undefined : { code: STATUS_ERROR, message: error.toWellFormed() },
  }));
  return {
    resourceSpans: [{
      resource: { attributes: encodeAttributes({ "service.name": run.format }) },
      scopeSpans: [{ scope: { name: "hindcast" }, spans: encoded }],
    }],
  };
}

function prefixed(prefix: string, values: Metadata = {}): Attributes {
  const typed = (value: Metadata[string]) => typeof value === "number" ? { real: value } : value;
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [`${prefix}.${key}`, typed(value)]));
}

class TraceWriter {
  readonly #steps: Step[];
  readonly #times: Map<Step, TimeRange>;
  readonly #results: Map<ToolCall, Step>;
  readonly #whole: TimeRange;

  constructor(private readonly run: Trajectory, private readonly withText: boolean, now: number) {
    this.#steps = focusedSteps(run);
    this.#results = resultsOf(this.#steps);
    ({ times: this.#times, whole: this.#whole } = timesOf(this.#steps, now));
  }

  spans(): Span[] {
    const threads = Map.groupBy(this.#steps, ({ thread }) => thread);
    const answers = new Set(this.#results.values());
    if (!threads.has(0)) threads.set(0, []);
    return [...threads].flatMap(([thread, steps]) => {
      const spans: Span[] = [];
      // A prompt starts at the reply before it: whole histories would grow with the square of a run's length.
      let prompt: Step[] = [];
      for (const step of steps) {
        if (step.role === "span") spans.push(this.#codeSpan(step));
        else if (step.role !== "assistant") prompt.push(step);
        else {
          spans.push(this.#chatSpan(step, prompt), ...this.#toolSpans(step));
          prompt = [step];
        }
      }
      const { parent = 0 } = this.run.threads[thread] ?? {};
      const unanswered = prompt.filter((step) => step.role !== "assistant" && !answers.has(step));
      const agent = this.#agentSpan(thread, spans, unanswered);
      if (thread !== 0) agent.parent = `thread ${threads.has(parent) ? parent : 0}`;
      return [agent, ...spans];
    });
  }

  #agentSpan(thread: number, inside: Span[], unanswered: Step[]): Span {
    const { id, task, taskId, outcome, metadata, threads } = this.run;
    const label = threads[thread]?.label;
    const end = inside.reduce((latest, span) => Math.max(latest, span.end), 0);
    const times = thread === 0 || inside.length === 0 ? this.#whole : { start: inside[0].start, end };
    const span: Span = {
      key: `thread ${thread}`,
      name: label ? `invoke_agent ${label}` : "invoke_agent",
      ...times,
      attributes: {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": label,
        "gen_ai.conversation.id": id,
        "hindcast.thread": thread,
        "hindcast.closing_messages": unanswered.length > 0
          ? this.#content(unanswered.map(genAiMessage))
          : undefined,
      },
    };
    if (thread !== 0) return span;
    const verdict = outcome && (outcome.success ? "pass" : "fail");
    Object.assign(span.attributes, {
      "hindcast.run.id": id,
      "hindcast.task": task,
      "hindcast.task.id": taskId,
      "hindcast.outcome": verdict,
      "hindcast.reason": this.withText ? outcome?.reason : undefined,
      ...prefixed("hindcast.scores", outcome?.scores),
      ...prefixed("hindcast.metadata", metadata),
    });
    const attributes = encodeAttributes({
      "gen_ai.evaluation.name": "reward",
      "gen_ai.evaluation.score.value": { real: outcome?.reward },
    });
    const graded = { name: "gen_ai.evaluation.result", timeUnixNano: nanoseconds(span.end), attributes };
    return outcome?.reward === undefined ? span : { ...span, events: [graded] };
  }

  #chatSpan(reply: Step, prompt: Step[]): Span {
    const { model, stopReason } = reply;
    const isFirst = prompt[0]?.role !== "assistant";
    const definitions = isFirst ? this.run.tools.map((tool) => ({ type: "function", ...tool })) : [];
    return this.#spanOf(reply, model ? `chat ${model}` : "chat", {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": providerOf(model),
      "gen_ai.request.model": model,
      "gen_ai.response.finish_reasons": stopReason ? [stopReason] : undefined,
      "gen_ai.tool.definitions": definitions.length > 0 ? JSON.stringify(definitions) : undefined,
      "gen_ai.input.messages": this.#content(prompt.map(genAiMessage)),
      "gen_ai.output.messages": this.#content([{ ...genAiMessage(reply), finish_reason: stopReason ?? "" }]),
    }, CLIENT);
  }

  /** Starts keep the order of the calls, which a log that stamps only results may not. */
  #toolSpans(reply: Step): Span[] {
    const spans = reply.toolCalls.map((call, position) => this.#toolSpan(reply, call, position));
    for (let at = spans.length - 2; at >= 0; at--) {
      spans[at].start = Math.min(spans[at].start, spans[at + 1].start - 1);
    }
    return spans;
  }

  #toolSpan(reply: Step, call: ToolCall, position: number): Span {
    const result = this.#results.get(call);
    const { start, end } = this.#times.get(result ?? reply)!;
    const earliest = this.#times.get(reply)!.start + 1 + position;
    return {
      key: `call ${reply.index} ${position}`,
      parent: this.#parentOf(reply),
      name: `execute_tool ${call.name}`,
      start: Math.max(start, earliest),
      end: Math.max(end, earliest),
      error: result?.error,
      attributes: {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call.name,
        "gen_ai.tool.call.id": call.id,
        "gen_ai.tool.call.arguments": this.withText ? inputText(call) : undefined,
        "gen_ai.tool.call.result": this.withText ? result?.text : undefined,
        "hindcast.step": result?.index,
        "hindcast.unanswered": result ? undefined : true,
      },
    };
  }

  #codeSpan(step: Step): Span {
    const { name = "span", text, decision } = step;
    return this.#spanOf(step, name, {
      "output.value": text || undefined,
      "hindcast.decision.name": decision?.name,
      "hindcast.decision.options": decision?.options,
      "hindcast.decision.chosen": decision?.chosen,
      "hindcast.decision.confidence": { real: decision?.confidence },
    });
  }

  #spanOf(step: Step, name: string, attributes: Attributes, kind?: number): Span {
    const { index, usage, cost, model, error } = step;
    return {
      key: `step ${index}`,
      parent: this.#parentOf(step),
      name,
      kind,
      ...this.#times.get(step)!,
      error,
      attributes: {
        ...attributes,
        "gen_ai.response.model": model,
        "gen_ai.usage.input_tokens": usage?.input,
        "gen_ai.usage.output_tokens": usage?.output,
        "gen_ai.usage.cache_read.input_tokens": usage?.cacheRead,
        "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWrite,
        "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
        "gen_ai.usage.cost": { real: cost },
        "hindcast.step": index,
      },
    };
  }

  #parentOf({ parent = -1, thread }: Step): string {
    const enclosing = this.run.steps[parent];
    return enclosing?.thread === thread && this.#times.has(enclosing) ? `step ${parent}` : `thread ${thread}`;
  }

  #content(messages: JsonObject[]): string | undefined {
    return this.withText ? JSON.stringify(messages) : undefined;
  }
}

/** The conventions require a provider, which few logs record. A model's maker is the nearest fact. */
function providerOf(model = ""): string {
  if (/claude/i.test(model)) return "anthropic";
  if (/gemini/i.test(model)) return "gcp.gemini";
  return /\b(gpt|o\d)\b/i.test(model) ? "openai" : "unknown";
}
