import { count } from "../../model/text.ts";
import type { AlignedBlock, StepLine, TranscriptEntry } from "../blocks.ts";
import { spansOf, type Text, type Tone, toned } from "../spans.ts";
import { linesOfEntry, positionsToKeep, stepsIn } from "../kept_entries.ts";
import type { Line, Screen } from "./line.ts";
import { bareTable } from "./table.ts";

const ROLE_TONES: Record<string, Tone> = { user: "strong", assistant: "code" };
const MOST_ENTRIES = 600;

function gapRows(entries: TranscriptEntry[]): Text[][] {
  if (entries.length === 0) return [];
  const range = `--from ${entries[0].step.step} --to ${linesOfEntry(entries.at(-1)!).at(-1)!.step.step}`;
  return [["", "", toned("muted", `… ${count(stepsIn(entries), "step")} left out; see them with ${range}`)]];
}

function stepRows({ step, role, label, depth, summary, figures, flags }: StepLine): Text[][] {
  const speaker = ["  ".repeat(depth), toned(ROLE_TONES[role] ?? "muted", label)];
  const notes = flags.flatMap(({ tone, label, note }) =>
    note ? [["", "", [toned(tone, "↑ "), toned(tone, label), toned(tone, ": "), ...spansOf(note)]]] : []
  );
  return [[toned("muted", String(step.step)), speaker, summary, toned("muted", figures)], ...notes];
}

export function transcriptLines(entries: TranscriptEntry[], screen: Screen): Line[] {
  const kept = positionsToKeep(entries, MOST_ENTRIES);
  const gapBefore = (place: number) => gapRows(entries.slice((kept[place - 1] ?? -1) + 1, kept[place]));
  const rows = kept.flatMap((at, place): Text[][] => {
    const { agent } = entries[at];
    const header = agent ? [["", "", [toned("muted", "── "), ...spansOf(agent)]]] : [];
    return [...gapBefore(place), ...header, ...linesOfEntry(entries[at]).flatMap(stepRows)];
  }).concat(gapBefore(kept.length));
  return bareTable([{ align: "right" }, {}, {}, { align: "right", fit: "drop" }], rows, screen);
}

export function alignedLines({ titles, rows }: AlignedBlock, screen: Screen): Line[] {
  const cells = (entry?: TranscriptEntry): Text[] =>
    entry ? [toned("muted", String(entry.step.step)), entry.summary] : ["", ""];
  const body = rows.map(({ sides, change }) => [
    change ? toned(change.tone, change.label) : "",
    ...sides.flatMap(cells),
  ]);
  const head = ["", ...titles.flatMap((title) => ["", title])];
  return bareTable(
    [{ fit: "keep" }, { align: "right" }, {}, { align: "right" }, {}],
    [head, ...body],
    screen,
  );
}
