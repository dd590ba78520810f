import type { Block, TranscriptEntry } from "../blocks.ts";
import { positionsToKeep } from "../kept_entries.ts";
import { type Content, h } from "./markup.ts";
import { inline, leftOut, longClass, type Sheet } from "./sheet.ts";
import { colourOfGroup } from "./style.ts";

type DrawBody = (blocks: Block[]) => Content;

function lineOf(entry: TranscriptEntry, sheet: Sheet): Content {
  const { step, role, label, depth, summary, figures, flags } = entry;
  const style = `--role:${colourOfGroup(role)}${depth ? `;--depth:${depth}` : ""}`;
  const notes = flags.map(({ tone, label, note }) =>
    note !== undefined &&
    h("p", h(`span.hc-${tone}.hc-strong`, inline(label, sheet)), " ", inline(note, sheet))
  );
  const cells = [
    h("small", step.step),
    h("b", { style }, inline(label, sheet)),
    h("span", inline(summary, sheet)),
    h("small", inline(figures, sheet)),
  ];
  // The spaces keep it readable in a viewer that drops styles.
  return [cells.map((cell) => [cell, " "]), notes];
}

function entryOf(entry: TranscriptEntry, sheet: Sheet, draw: DrawBody): Content {
  const { step, flags, body } = entry;
  const tone = (flags.find((flag) => flag.tone === "bad") ?? flags[0])?.tone;
  const classes = `hc-line${tone ? `.hc-${tone}` : ""}`;
  const line = lineOf(entry, sheet);
  if (sheet.href && !sheet.anchor) {
    return h("div.hc-step", h(`a.${classes}`, { href: sheet.href(step) }, line));
  }
  // A browser unfolds whatever hides the target of a link.
  const inside = h("div.hc-stack", { id: sheet.anchor?.(step) }, draw(body()));
  return h("details.hc-step", h(`summary.${classes}`, line), inside);
}

export function transcript(entries: TranscriptEntry[], sheet: Sheet, draw: DrawBody): Content {
  const kept = positionsToKeep(entries, sheet.items);
  const gapBefore = (place: number) =>
    leftOut((kept[place] ?? entries.length) - (kept[place - 1] ?? -1) - 1, "step");
  const rows = kept.map((at, place) =>
    sheet.room >= 0 && [gapBefore(place), entryOf(entries[at], sheet, draw)]
  );
  return h(`div.hc-steps${longClass(kept)}`, rows, gapBefore(kept.length));
}
