import { elapsed, focusedSteps } from "../../model/steps.ts";
import type { Step, ToolCall, Trajectory } from "../../model/trajectory.ts";
import type { RunDecision } from "./decisions.ts";

/** A span, a decision or the start of a thread, as one line of a trace. */
export interface TraceNode {
  /** Its step. */
  step: number;
  /** How many nodes enclose it. A node's children follow it, one deeper. */
  depth: number;
  /** What it is. */
  type: "span" | "decision" | "thread";
  /** The name of the span, decision or thread. */
  name: string;
  /** The label of its agent, where that is not the agent of the node above it. */
  agent?: string;
  /** Set on a decision. */
  decision?: RunDecision;
  /** Milliseconds. For a choice of a tool, the time until its result. */
  duration?: number;
  /** What failed in it, or in the tool that it chose. */
  error?: string;
  /** Set on a span that never ended, as in a run that was killed. */
  unfinished?: boolean;
}

const TOP = -1;

function settle(node: TraceNode, start: number | undefined, { end, error }: Step): void {
  const duration = elapsed(start, end);
  if (duration !== undefined) node.duration = duration;
  if (error !== undefined) node.error = error;
}

/** Collects nodes in the order of their steps. A node is known by its place in that order. */
class TreeBuilder {
  readonly #nodes: TraceNode[] = [];
  readonly #parents: number[] = [];
  readonly #ofSpan: Int32Array;
  readonly #ofThread = new Map<number, number>();
  /** The nodes of the calls that have no result yet. */
  readonly #waiting = new Map<string | undefined, { node: TraceNode; start?: number }>();

  constructor(private readonly run: Trajectory) {
    this.#ofSpan = new Int32Array(run.steps.length).fill(TOP);
  }

  get size(): number {
    return this.#nodes.length;
  }

  addDecision(step: Step, decision: RunDecision): void {
    const node: TraceNode = { step: step.index, depth: 0, type: "decision", name: decision.name, decision };
    this.#addFor(step, node, decision.call === undefined ? undefined : step.toolCalls[decision.call]);
  }

  /** Adds a step that made no decision, if a trace shows it. */
  addOther(step: Step): void {
    const { role, index, toolCalls } = step;
    const span = (name: string): TraceNode => ({ step: index, depth: 0, type: "span", name });
    if (role === "span") this.#addFor(step, span(step.name ?? "span"));
    else if (role === "tool") this.#answer(step);
    else if (role === "assistant") {
      for (const call of toolCalls) this.#addFor(step, span(call.name), call);
      if (toolCalls.length === 0 && step.error !== undefined) this.#addFor(step, span("model call"));
    }
  }

  /** Each node goes just after its earlier siblings and all that they enclose. */
  inReadingOrder(): TraceNode[] {
    const [nodes, parents] = [this.#nodes, this.#parents];
    // Shifted by one, so that the top has an entry too.
    const [sizes, next] = [new Int32Array(nodes.length + 1).fill(1), new Int32Array(nodes.length + 1)];
    for (let at = nodes.length - 1; at >= 0; at--) sizes[parents[at] + 1] += sizes[at + 1];
    const ordered = nodes.slice();
    nodes.forEach((node, at) => {
      const place = next[parents[at] + 1];
      ordered[place] = node;
      next[parents[at] + 1] += sizes[at + 1];
      next[at + 1] = place + 1;
    });
    return ordered;
  }

  #answer(result: Step): void {
    const call = this.#waiting.get(result.toolCallId);
    this.#waiting.delete(result.toolCallId);
    if (call) settle(call.node, call.start, result);
  }

  #addFor(step: Step, node: TraceNode, call?: ToolCall): void {
    const { start } = step;
    settle(node, start, step);
    const parent = this.#parentOf(step);
    const agent = this.run.threads[step.thread]?.label;
    const isAnother = parent === TOP
      ? step.role === "span"
      : this.run.steps[this.#nodes[parent].step].thread !== step.thread;
    if (agent && isAnother) node.agent = agent;
    const at = this.#attach(node, parent);
    if (call) this.#waiting.set(call.id, { node, start });
    if (step.role !== "span") return;
    this.#ofSpan[step.index] = at;
    if (start !== undefined && step.end === undefined) node.unfinished = true;
  }

  #attach(node: TraceNode, parent: number): number {
    if (parent !== TOP) node.depth = this.#nodes[parent].depth + 1;
    this.#parents.push(parent);
    return this.#nodes.push(node) - 1;
  }

  /** A step goes under its span. With none, one of a sub-agent goes under a node for its thread. */
  #parentOf({ index, parent, thread }: Step): number {
    const span = parent === undefined ? TOP : this.#ofSpan[parent] ?? TOP;
    if (span !== TOP || thread === 0) return span;
    let at = this.#ofThread.get(thread);
    if (at === undefined) {
      const { label: name = `thread ${thread}`, parent: outer = 0 } = this.run.threads[thread] ?? {};
      at = this.#attach({ step: index, depth: 0, type: "thread", name }, this.#ofThread.get(outer) ?? TOP);
      this.#ofThread.set(thread, at);
    }
    return at;
  }
}

/**
 * The tree in reading order. It is a flat list, so that no depth of nesting can overflow a stack. It ends once
 * it has `most` nodes, and `rest` is then the first step that was left out.
 */
export function traceNodes(run: Trajectory, decisions: readonly RunDecision[], most = Infinity) {
  const builder = new TreeBuilder(run);
  let next = 0;
  for (const step of focusedSteps(run)) {
    const { index, role } = step;
    if (builder.size >= most && role !== "tool") return { nodes: builder.inReadingOrder(), rest: index };
    if (decisions[next]?.step !== index) builder.addOther(step);
    while (decisions[next]?.step === index) builder.addDecision(step, decisions[next++]);
  }
  return { nodes: builder.inReadingOrder() };
}
