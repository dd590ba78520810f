import type { Step, Trajectory } from "../../model/trajectory.ts";
import { saidAndCalled } from "../messages/reply.ts";
import { madeUpCallId } from "../pair_results.ts";
import { RunBuilder, type RunFacts, type StepDraft } from "../run_builder.ts";
import { NotUnderstood } from "../unread.ts";
import { type AskedCall, AskedCalls, settleCalls } from "./asked_calls.ts";
import { keepOneSpanPerCall } from "./model_calls.ts";
import { shownSpans } from "./shown.ts";
import type { CodeSpan, ModelSpan, Span, SpanNode, ToolSpan } from "./span.ts";
import { TraceThreads } from "./trace_threads.ts";
import { spanTree, visitByTime } from "./tree.ts";

const NO_STEPS = "no span is a model call, a tool or an agent in a convention that Hindcast knows";

/** The runs of a file, which is refused if none of its spans is understood: a scan of it would look clean. */
export function* unlessAllEmpty(runs: Iterable<Trajectory>): Generator<Trajectory> {
  let empty: Trajectory[] | undefined = [];
  for (const run of runs) {
    if (empty && run.warnings.includes(NO_STEPS)) empty.push(run);
    else {
      yield* [...empty ?? [], run];
      empty = undefined;
    }
  }
  if (empty?.length) throw new NotUnderstood(`${NO_STEPS}.`);
}

/** The spans of one trace, in any order, as a run. */
export function runOfSpans(spans: readonly Span[], facts: RunFacts, warnings: readonly string[]): Trajectory {
  const nodes = spanTree(spans);
  if (nodes.some(({ span }) => span.kind === "model")) keepOneSpanPerCall(nodes);
  const trace = new TraceReader(nodes);
  warnings.forEach(trace.run.warn);
  visitByTime(nodes, (node) => trace.start(node), (node) => trace.end(node));
  trace.settle();
  if (spans.every(({ kind }) => kind === "noise")) trace.run.warn(NO_STEPS);
  const outcome = facts.outcome ?? (hasCrashed(spans) ? { success: false } : undefined);
  const run = trace.run.finish({ ...facts, outcome });
  const asked = run.task ?? nodes.values().map(({ span }) => "task" in span && span.task?.()).find(Boolean);
  return asked ? { ...run, task: asked } : run;
}

/** An error that reached the last root span was never handled. */
function hasCrashed(spans: readonly Span[]): boolean {
  const roots = spans.filter(({ parentId, end }) => parentId === undefined && end !== undefined);
  return roots.sort((a, b) => a.end! - b.end!).at(-1)?.error !== undefined;
}

/** An agent or a tool: the model calls inside it are its own. */
interface Scope {
  outer?: Scope;
  label?: string;
  step?: Step;
  /** Where its steps go, once it has made a call. */
  thread?: number;
  /** The thread of its latest model call, which differs where every call has a new prompt. */
  latest?: number;
}

/** What encloses a span's children. */
interface Context {
  scope: Scope;
  parent?: number;
}

class TraceReader {
  readonly run = new RunBuilder();
  readonly #top: Context = { scope: {} };
  readonly #threads = new TraceThreads();
  readonly #asked = new AskedCalls();
  readonly #askedBy = new Map<Step, AskedCall[]>();
  /** These two are indexed by node. */
  readonly #contexts: Context[];
  readonly #running: (AskedCall | undefined)[];
  readonly #isShown: (node: SpanNode) => boolean;
  readonly #recordsTools: boolean;
  #firstThreadTaken = false;

  constructor(nodes: readonly SpanNode[]) {
    this.#contexts = Array(nodes.length);
    this.#running = Array(nodes.length);
    this.#isShown = shownSpans(nodes);
    this.#recordsTools = nodes.some(({ span }) => span.kind === "tool");
  }

  start(node: SpanNode): void {
    const { span } = node;
    let context = this.#contextOf(node);
    if (span.kind === "model") this.#addModelCall(span, context);
    else if (span.kind === "tool") {
      this.#running[node.index] = this.#asked.claim(span) ?? this.#addUnaskedCall(span, context);
      context = { scope: { outer: context.scope }, parent: context.parent };
    } else if (span.kind === "thread") {
      context = { scope: { outer: context.scope, label: span.name || undefined } };
    } else if (this.#isShown(node)) context = this.#addSpan(span, context);
    if (node.children) this.#contexts[node.index] = context;
  }

  end(node: SpanNode): void {
    const asked = this.#running[node.index];
    this.#running[node.index] = undefined;
    const { span } = node;
    if (span.kind === "thread") {
      this.run.addAll(span.closing ?? [], { thread: this.#contexts[node.index]?.scope.thread });
    }
    if (!asked || span.kind !== "tool") return;
    const { start, end, error, output } = span;
    if (start !== undefined && end === undefined && !output && !error) return;
    const { parent } = this.#contextOf(node);
    const result = asked.result ??= this.#addResult(asked, { role: "tool", parent, start, end });
    result.text ||= output || error || "";
    if (start !== undefined) result.start = start;
    if (end !== undefined) result.end = end;
    if (error) result.error = error;
  }

  settle(): void {
    if (this.#recordsTools) this.#askedBy.forEach((asked, reply) => settleCalls(reply, asked));
  }

  #contextOf({ parent }: SpanNode): Context {
    return parent ? this.#contexts[parent.index] : this.#top;
  }

  #addSpan(span: CodeSpan, { scope, parent }: Context): Context {
    const { name, start, end, error, decision, output: text } = span;
    const thread = enclosingThread(scope) ?? 0;
    const step = this.run.add({ role: "span", thread, parent, name, start, end, error, decision, text });
    return { scope: span.kind === "agent" ? { outer: scope, label: name, step } : scope, parent: step.index };
  }

  #addModelCall(span: ModelSpan, { scope, parent }: Context): void {
    const { request, reply, tools, start, end, error, agent } = span;
    const { after, branches, fresh } = this.#threads.place(request, scope.latest);
    const label = agent ?? scope.label;
    const from = after?.step.thread;
    const handedOff = from !== undefined && label !== undefined && label !== this.run.threads[from].label;
    const isNew = from === undefined || branches || handedOff;
    const thread = isNew ? this.#startThread(label, from ?? enclosingThread(scope.outer)) : from;
    this.#enter(scope, thread).latest = thread;

    this.#addPrompt(fresh, after?.step, { thread, parent });
    const step = this.run.add({ ...reply, thread, parent, start, end, error: error ?? reply.error });
    const system = this.#threads.record(request, step);
    if (after?.system && system && system !== after.system) step.changed = { system };
    this.run.addTools(tools);
    this.#askedBy.set(step, this.#asked.add(step));
  }

  /** Adds what is new in a request. A result that a tool span already gave is not added again. */
  #addPrompt(fresh: readonly StepDraft[], quoted: Step | undefined, place: Partial<StepDraft>): void {
    const waiting = (quoted && this.#askedBy.get(quoted))?.values();
    for (const draft of fresh) {
      // Each result uses up the next waiting call, even if its id names another.
      const next = draft.role === "tool" ? waiting?.next().value : undefined;
      const asked = draft.role === "tool" && quoted && (this.#asked.withId(draft.toolCallId) ?? next);
      if (!asked) {
        this.run.add({ ...(this.#recordsTools ? asContext(draft) : draft), ...unmetered, ...place });
      } else if (asked.result) asked.result.text ||= draft.text ?? "";
      else asked.result = this.#addResult(asked, { ...draft, ...place, origin: undefined });
    }
  }

  #addUnaskedCall({ call, start }: ToolSpan, { scope, parent }: Context): AskedCall {
    const thread = scope.thread ?? this.#startThread(scope.label, enclosingThread(scope.outer));
    this.#enter(scope, thread);
    const reply = this.run.add({ role: "assistant", thread, parent, start, end: start, toolCalls: [call] });
    return this.#asked.addRun(call, reply);
  }

  #addResult({ call, reply }: AskedCall, draft: StepDraft): Step {
    call.id ||= madeUpCallId(reply.index, reply.toolCalls.indexOf(call));
    draft.thread = reply.thread;
    draft.toolCallId = call.id;
    draft.name = call.name;
    return this.run.add(draft);
  }

  #startThread(label: string | undefined, parent: number | undefined): number {
    if (this.#firstThreadTaken) return this.run.addThread({ label, parent });
    this.#firstThreadTaken = true;
    if (label) this.run.threads[0].label = label;
    return 0;
  }

  #enter(scope: Scope, thread: number): Scope {
    if (scope.thread === undefined && scope.step) scope.step.thread = thread;
    scope.thread ??= thread;
    return scope;
  }
}

/** A reply that a prompt quotes was paid for in another run. */
const unmetered = { usage: undefined, cost: undefined, origin: undefined };

/** The calls of earlier turns are in those turns' traces. Here they are text, so that none counts twice. */
function asContext(draft: StepDraft): StepDraft {
  if (draft.role === "tool") return { role: "user", name: draft.name, text: draft.text, injected: true };
  return { ...draft, text: saidAndCalled(draft.text, draft.toolCalls), toolCalls: [] };
}

function enclosingThread(scope: Scope | undefined): number | undefined {
  while (scope && scope.thread === undefined) scope = scope.outer;
  return scope?.thread;
}
