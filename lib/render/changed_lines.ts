import { diffLines } from "diff/lib/diff/line.js";

/** Past this, texts are shown as one removed and one added, since comparing takes its square in time. */
const MOST_CHANGED_LINES = 1000;

export interface Passage {
  sign: "+" | "-" | " ";
  /** Whole lines, without the last line break. */
  text: string;
}

export function passagesOf(before: string, after: string): Passage[] {
  const ended = (text: string) => text && !text.endsWith("\n") ? `${text}\n` : text;
  // An edit that changes only the last line break would otherwise show no change.
  const keepsEnds = before !== after && ended(before) === ended(after);
  const [old, now] = keepsEnds ? [before, after] : [ended(before), ended(after)];
  const changes = diffLines(old, now, { maxEditLength: MOST_CHANGED_LINES }) ??
    [{ value: old, added: false, removed: true }, { value: now, added: true, removed: false }];
  return changes.filter(({ value }) => value).map(({ value, added, removed }) => (
    { sign: added ? "+" : removed ? "-" : " ", text: value.replace(/\n$/, "") }
  ));
}
