import { confidenceText } from "../../../../motifs/decisions/confidence.ts";
import { NEXT_ACTION } from "../../../../motifs/decisions/choices.ts";
import type { AlignedRow, ComparedDecision, DecisionChange, RunChange, RunDiff } from "../types.ts";
import { count } from "../../../model/text.ts";
import { type Block, quoted, stepNumber, type Text, type Tone, toned } from "../../../render/blocks.ts";
import { diffFrame } from "./diff_frame.ts";
import { isDecisionChange, placeOf } from "./wording.ts";

const MOST_ROWS = 200;
const MOST_CHANGES = 50;

function cells(decision: ComparedDecision | undefined, trajectory: string | undefined, tone: Tone): Text[] {
  if (!decision) return ["", ""];
  const { step, name, chosen, confidence, input } = decision;
  return [trajectory ? stepNumber({ trajectory, step }) : String(step), [
    toned(tone, name === NEXT_ACTION ? chosen : `${name} → ${chosen}`),
    confidence === undefined ? "" : ` ${confidenceText(confidence)}`,
    quoted(input ? ` ${input}` : "", "muted"),
  ]];
}

function alignedTable({ before, after, aligned }: RunDiff): Block {
  const rowsOf = (row: AlignedRow): Text[][] => {
    const tone = !row.change
      ? "muted"
      : row.change === "added"
      ? "good"
      : row.change === "removed"
      ? "bad"
      : "warn";
    return [
      ...row.omitted ? [["", "", toned("muted", `… ${row.omitted} the same`)]] : [],
      [
        toned(tone, row.change ?? ""),
        ...cells(row.before, before.id, tone),
        ...cells(row.after, after.id, tone),
      ],
    ];
  };
  const step = { title: "step", align: "right", fit: "keep" } as const;
  return {
    type: "table",
    columns: [{ title: "change", fit: "keep" }, step, { title: "old" }, step, { title: "new" }],
    rows: aligned.slice(0, MOST_ROWS).flatMap(rowsOf),
  };
}

function changeText(change: DecisionChange): Text {
  return [
    toned("muted", `${placeOf(change)}  `),
    change.summary,
    toned("muted", change.material ? "" : " (minor)"),
  ];
}

function decisionBlocks(diff: RunDiff, changes: DecisionChange[]): Block[] {
  if (changes.length === 0) return [{ type: "text", text: "The runs made the same decisions." }];
  // The table already says all that there is to say of a model's choices.
  const items = changes.filter(({ recorded }) => recorded).slice(0, MOST_CHANGES).map(changeText);
  const isCut = diff.aligned.length > MOST_ROWS || items.length === MOST_CHANGES;
  const total = `${count(changes.length, "change")} in decisions${isCut ? "; --json has them all" : ""}.`;
  return [
    alignedTable(diff),
    { type: "text", text: total },
    ...items.length ? [{ type: "list" as const, items }] : [],
  ];
}

function runChangeBlocks({ summary, regression, before, after }: RunChange): Block[] {
  const items = Object.entries({ old: before, new: after }).flatMap(([side, text]): [string, Text][] =>
    text === undefined ? [] : [[side, quoted(text || "(none)")]]
  );
  const text = regression ? toned("bad", summary) : summary;
  return [{ type: "text", text }, ...items.length ? [{ type: "facts" as const, items }] : []];
}

export function runDiffView(diff: RunDiff): Block[] {
  const { before, after, firstDivergence } = diff;
  const others = diff.changes.filter((change): change is RunChange => !isDecisionChange(change));
  const facts: [string, Text][] = Object.entries({ old: before, new: after }).map((
    [side, { id, decisions }],
  ) => [
    side,
    `${id ?? "baseline"}, ${count(decisions, "decision")}`,
  ]);
  if (firstDivergence) facts.push(["first divergence", changeText(firstDivergence)]);
  return diffFrame(diff, [
    { type: "facts", items: facts },
    ...decisionBlocks(diff, diff.changes.filter(isDecisionChange)),
    ...others.length ? [{ type: "heading" as const, text: "Other differences" }] : [],
    ...others.flatMap(runChangeBlocks),
  ]);
}
