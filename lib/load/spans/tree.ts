import type { Span, SpanNode } from "./span.ts";

type SpanCallback = (node: SpanNode) => void;

/** Parents before their children, and siblings by time. A span whose parent is missing is a root. */
export function spanTree(spans: readonly Span[]): SpanNode[] {
  const byId = new Map<string, SpanNode>();
  // Exporters resend spans, and the last copy is the most complete.
  for (const span of spans) byId.set(span.id, { span, index: -1, parent: undefined, children: undefined });
  const roots: SpanNode[] = [];
  for (const node of byId.values()) {
    const parent = node.span.parentId === undefined ? undefined : byId.get(node.span.parentId);
    if (!parent) roots.push(node);
    else if (parent.children) parent.children.push(node);
    else parent.children = [node];
  }

  const ordered: SpanNode[] = [];
  const addFrom = (root: SpanNode) => {
    const stack = root.index < 0 ? [root] : [];
    for (let node = stack.pop(); node; node = stack.pop()) {
      node.index = ordered.push(node) - 1;
      const { children } = node;
      if (!children) continue;
      if (children.length > 1) children.sort(byTime).reverse();
      for (const child of children) {
        if (child.index >= 0) continue;
        child.parent = node;
        stack.push(child);
      }
    }
  };
  roots.sort(byTime).forEach(addFrom);
  // Spans that name each other as parents have no root above them, so each gets its turn as one.
  if (ordered.length < byId.size) [...byId.values()].sort(byTime).forEach(addFrom);
  return ordered;
}

function byTime({ span: a }: SpanNode, { span: b }: SpanNode): number {
  if (a.start === undefined || b.start === undefined) return 0;
  return a.start - b.start || (a.end ?? Infinity) - (b.end ?? Infinity) || 0;
}

/** Every start and end by time. Where clocks tie, are missing or run behind a parent's, the tree decides. */
export function visitByTime(nodes: readonly SpanNode[], onStart: SpanCallback, onEnd: SpanCallback): void {
  // An event is twice its node's index, plus one for an end: a large trace then needs no object for each.
  const events = new Int32Array(2 * nodes.length);
  const times = new Float64Array(events.length);
  let [count, now, isSorted] = [0, 0, true];
  const add = (event: number, time: number) => {
    isSorted &&= time >= now;
    events[count++] = event;
    times[event] = now = time;
  };
  let open: SpanNode | undefined;
  const closeUpTo = (parent?: SpanNode) => {
    for (; open && open !== parent; open = open.parent) {
      add(2 * open.index + 1, Math.max(open.span.end ?? now, times[2 * open.index]));
    }
  };
  for (const node of nodes) {
    closeUpTo(node.parent);
    add(2 * node.index, Math.max(node.span.start ?? now, open ? times[2 * open.index] : 0));
    open = node;
  }
  closeUpTo();
  for (const event of isSorted ? events : [...events].sort((a, b) => times[a] - times[b])) {
    if (event & 1) onEnd(nodes[event >> 1]);
    else onStart(nodes[event >> 1]);
  }
}
