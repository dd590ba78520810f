// Brings a page up to date by changing only what differs, so that focus, folds, selections and typed text stay.

import { all, currentLine, isInView } from "./page.ts";

/** Nodes with one signature are matched in order. */
export function signatureOf(node: Node): string {
  if (!(node instanceof Element)) return node.nodeName;
  // A fold's title has counts that grow.
  const title = node instanceof HTMLDetailsElement &&
    node.firstElementChild?.textContent.replace(/[\d,.]|s\b/g, "");
  return node.id || `${node.nodeName} ${node.classList[0]} ${node.getAttribute("name")} ${title}`;
}

export function copyAttributes(old: Element, fresh: Element): void {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

export function morph(old: Node, fresh: Node): void {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) return void (old.nodeValue = fresh.nodeValue);
  copyAttributes(old, fresh);
  const unmatched = Map.groupBy([...old.childNodes].reverse(), signatureOf);
  const pairs = [...fresh.childNodes].map((child) => ({
    child,
    kept: unmatched.get(signatureOf(child))?.pop(),
  }));
  for (const gone of [...unmatched.values()].flat()) gone.remove();
  let next = old.firstChild;
  for (const { child, kept } of pairs) {
    if (kept && kept === next) next = kept.nextSibling;
    else old.insertBefore(kept ?? child, next);
    if (kept) morph(kept, child);
  }
}

/** Makes a change, and keeps what the reader looks at where it was on the screen. */
export function keepingPlace(change: () => void): void {
  const focused = document.activeElement;
  const rows = [currentLine(), focused?.closest("tr"), ...all("main :is(.hc-step, tr)[id]")];
  const anchor = scrollY > 0 ? rows.find((row) => row && isInView(row)) : undefined;
  const top = anchor?.getBoundingClientRect().top ?? 0;
  change();
  // A node that has moved has lost the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
}
