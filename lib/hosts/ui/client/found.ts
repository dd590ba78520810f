// Marks the phrase of a search in the step that it led to.

/** Highlighting cuts a text into many nodes, and a match may span several. */
export function markIn(quote: Element, pattern: RegExp): void {
  const walker = quote.ownerDocument.createTreeWalker(quote, NodeFilter.SHOW_TEXT);
  const pieces: { node: Text; start: number }[] = [];
  let text = "";
  while (walker.nextNode()) {
    pieces.push({ node: walker.currentNode as Text, start: text.length });
    text += walker.currentNode.nodeValue;
  }
  // From the end, so that splitting a node moves nothing that is still to be marked.
  for (const { index, 0: { length } } of [...text.matchAll(pattern)].slice(0, 500).reverse()) {
    for (const { node, start } of pieces) {
      const [from, to] = [Math.max(0, index - start), Math.min(node.length, index + length - start)];
      if (from >= to) continue;
      const range = node.ownerDocument.createRange();
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(node.ownerDocument.createElement("mark"));
    }
  }
}

export function markFound(page: Document): void {
  const panel = page.querySelector<HTMLElement>("#step[data-find]");
  if (!panel) return;
  const words = panel.dataset.find!.split(/\s+/).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  for (const view of panel.querySelectorAll(".hc")) markIn(view, new RegExp(words.join("\\s+"), "gi"));
}

export function showFound(): void {
  const mark = document.querySelector("#step samp mark") ?? document.querySelector("#step mark");
  mark?.closest("details")?.setAttribute("open", "");
  mark?.scrollIntoView({ block: "center" });
}
