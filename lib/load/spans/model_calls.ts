import { withoutUndefined } from "../../model/json.ts";
import { callText } from "../../model/steps.ts";
import type { StepDraft } from "../run_builder.ts";
import type { ModelSpan, SpanNode } from "./span.ts";

/** Leaves one model span for each model call, however many wrappers and instrumentors recorded it. */
export function keepOneSpanPerCall(nodes: readonly SpanNode[]): void {
  unwrap(nodes);
  mergeTwins(nodes);
}

/** A model span that encloses others duplicates them. If it has only one, that one gets any fields it lacks. */
function unwrap(nodes: readonly SpanNode[]): void {
  const inside = new Map<SpanNode, { calls: number; first: SpanNode }>();
  for (const node of nodes.toReversed()) {
    const { span, parent } = node;
    let found = inside.get(node);
    if (span.kind === "model") {
      const inner = found?.first.span;
      if (found?.calls === 1 && inner?.kind === "model") found.first.span = completedBy(inner, span);
      if (found) demote(node);
      found ??= { calls: 1, first: node };
    }
    // A call that a tool makes is the tool's own, even where the tool runs inside its caller's span.
    if (!found || !parent || span.kind === "tool") continue;
    inside.set(parent, { calls: found.calls + (inside.get(parent)?.calls ?? 0), first: found.first });
  }
}

/** Two instrumentors that do not know each other record one call under two names, one within the other's time. */
function mergeTwins(nodes: readonly SpanNode[]): void {
  const calls = nodes.filter(({ span }) => span.kind === "model" && span.start !== undefined);
  const latest = new Map<string, SpanNode>();
  for (const node of calls.sort((a, b) => a.span.start! - b.span.start!)) {
    const inner = node.span as ModelSpan;
    const key = replyText(inner.reply);
    const twin = key ? latest.get(key) : undefined;
    const outer = twin?.span as ModelSpan | undefined;
    if (twin && outer && isTwin(outer, inner)) {
      // The outer one has its place in the agent's tree, and the inner one saw what the provider sent.
      twin.span = { ...completedBy(inner, outer), id: outer.id, name: outer.name };
      demote(node);
    } else latest.set(key, node);
  }
}

function isTwin(outer: ModelSpan, inner: ModelSpan): boolean {
  return outer.name !== inner.name && inner.start! <= (outer.end ?? -Infinity) &&
    outer.request.at(-1)?.text === inner.request.at(-1)?.text;
}

/** What a reply said and did, without the ids that some recorders drop. */
export function replyText({ text = "", toolCalls = [] }: StepDraft): string {
  return text.trim() + toolCalls.map(callText).join();
}

function completedBy(span: ModelSpan, other: ModelSpan): ModelSpan {
  const { text, toolCalls } = replyText(span.reply) ? span.reply : other.reply;
  return {
    ...span,
    error: span.error ?? other.error,
    agent: span.agent ?? other.agent,
    request: span.request.length > 0 ? span.request : other.request,
    tools: span.tools.length > 0 ? span.tools : other.tools,
    reply: { ...other.reply, ...withoutUndefined(span.reply), text, toolCalls },
  };
}

function demote(node: SpanNode): void {
  const { id, name, start, end, error } = node.span;
  node.span = { kind: "plumbing", id, name, start, end, error };
}
