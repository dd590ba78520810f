import type { AlignedBlock, Block, StepLine, TranscriptEntry } from "../blocks.ts";
import { linesOfEntry, positionsToKeep, stepsIn } from "../kept_entries.ts";
import { type Content, h } from "./markup.ts";
import { inline, leftOut, longClass, type Sheet } from "./sheet.ts";
import { colourOfGroup } from "./style.ts";

type DrawBody = (blocks: Block[]) => Content;

/** About what the tags of one line take. */
const LINE_SIZE = 120;

function cellsOf(line: StepLine, sheet: Sheet): Content {
  const { step, role, label, depth, summary, figures, flags } = line;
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
  sheet.room -= LINE_SIZE;
  // The spaces keep it readable in a viewer that drops styles.
  return [cells.map((cell) => [cell, " "]), notes];
}

function classesOf({ flags }: StepLine, isResult: boolean): string {
  const tone = (flags.find((flag) => flag.tone === "bad") ?? flags[0])?.tone;
  return `hc-line${isResult ? ".hc-result" : ""}${tone ? `.hc-${tone}` : ""}`;
}

/** Without anchors, a step is read on another page, and its line only links there. */
function linksOnly(sheet: Sheet): boolean {
  return Boolean(sheet.href && !sheet.anchor);
}

function linesOf(entry: TranscriptEntry, sheet: Sheet): Content {
  return linesOfEntry(entry).map((line, at) => {
    const [classes, cells] = [classesOf(line, at > 0), cellsOf(line, sheet)];
    return linksOnly(sheet)
      ? h(
        "div.hc-step",
        { id: sheet.entryId?.(line.step) },
        h(`a.${classes}`, { href: sheet.href!(line.step) }, cells),
      )
      : h(`div.${classes}`, { id: sheet.lineId?.(line.step) }, cells);
  });
}

/** A browser unfolds whatever hides the target of a link. */
function bodyOf({ step, body }: TranscriptEntry, sheet: Sheet, draw: DrawBody): Content {
  sheet.step = step;
  const inside = h("div.hc-stack", { id: sheet.anchor?.(step) }, draw(body()));
  sheet.step = undefined;
  return inside;
}

/** While it is open, the style sheet shows the bodies of the steps after it. */
function unfoldAll(length: number, sheet: Sheet): Content {
  return length > 2 && !linksOnly(sheet) && !sheet.unfolded &&
    h("details.hc-all", { style: "display:none" }, h("summary", "Unfold all"));
}

/** The items at the kept positions, with the count of steps in each gap. */
function withGaps(
  kept: number[],
  draw: (at: number) => Content,
  stepsBetween: (from: number, to?: number) => number,
) {
  const gapBefore = (place: number) =>
    leftOut(stepsBetween((kept[place - 1] ?? -1) + 1, kept[place]), "step");
  return [kept.map((at, place) => [gapBefore(place), draw(at)]), gapBefore(kept.length)];
}

export function transcript(entries: TranscriptEntry[], sheet: Sheet, draw: DrawBody): Content {
  const kept = positionsToKeep(entries, sheet.items);
  const entryAt = (at: number) => {
    if (sheet.room < 0) return false;
    const [entry, lines] = [entries[at], linesOf(entries[at], sheet)];
    return [
      entry.agent && h("p.hc-agent", { style: `--depth:${entry.depth}` }, inline(entry.agent, sheet)),
      linksOnly(sheet) ? lines : h(
        "details.hc-step",
        { id: sheet.entryId?.(entry.step), open: sheet.unfolded },
        h("summary", lines),
        bodyOf(entry, sheet, draw),
      ),
    ];
  };
  const rows = withGaps(kept, entryAt, (from, to) => stepsIn(entries.slice(from, to)));
  return h("div", unfoldAll(kept.length, sheet), h(`div.hc-steps${longClass(kept)}`, rows));
}

export function aligned({ titles, rows }: AlignedBlock, sheet: Sheet, draw: DrawBody): Content {
  const weighed = rows.map(({ sides: [left, right], change }): TranscriptEntry => (
    { ...(left ?? right)!, flags: change && change.tone !== "muted" ? [{ ...change, note: "" }] : [] }
  ));
  const kept = positionsToKeep(weighed, sheet.items);
  const rowAt = (at: number) => {
    if (sheet.room < 0) return false;
    const { sides, change } = rows[at];
    const pair = (side: (entry: TranscriptEntry, sheet: Sheet, draw: DrawBody) => Content) =>
      h("div.hc-pair", sides.map((entry) => entry ? h("div", side(entry, sheet, draw)) : h("div.hc-absent")));
    // An empty side speaks for itself, and so do other words.
    const isLabelled = change && change.tone !== "muted" && sides.every(Boolean);
    const classes = `hc-step.hc-row${change ? `.hc-${change.tone}` : ""}`;
    const lines = [isLabelled && h("small.hc-change", change.label), pair(linesOf)];
    if (linksOnly(sheet)) return h(`div.${classes}`, lines);
    const difference = change?.blocks && h("div.hc-stack", draw(change.blocks()));
    return h(`details.${classes}`, h("summary", lines), difference, pair(bodyOf));
  };
  const head = h("div.hc-pair.hc-titles", titles.map((title) => h("p", inline(title, sheet))));
  const body = withGaps(
    kept,
    rowAt,
    (from, to) => stepsIn(rows.slice(from, to).flatMap(({ sides }) => sides)),
  );
  return h("div", unfoldAll(kept.length, sheet), h("div.hc-steps.hc-aligned", head, body));
}
