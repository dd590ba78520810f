import { NEXT_ACTION } from "../../../../motifs/decisions/choices.ts";
import { confidenceText } from "../../../../motifs/decisions/confidence.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted, stepNumber, type Text, type Tone, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import type {
  AlignedRow,
  ComparedDecision,
  ComparedRun,
  DecisionChange,
  RunChange,
  RunDiff,
} from "../types.ts";
import { diffFrame } from "./diff_frame.ts";
import { isDecisionChange, placeOf } from "./wording.ts";

const MOST_ROWS = 200;
const MOST_CHANGES = 50;
const CHANGE_TONES: Record<string, Tone> = { added: "good", removed: "bad" };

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
    const tone = row.change ? CHANGE_TONES[row.change] ?? "warn" : "muted";
    const sides = [...cells(row.before, before.id, tone), ...cells(row.after, after.id, tone)];
    const gap = row.omitted ? [["", "", toned("muted", `… ${row.omitted} the same`)]] : [];
    return [...gap, [toned(tone, row.change ?? ""), ...sides]];
  };
  const step = { title: "step", align: "right", fit: "keep" } as const;
  return {
    type: "table",
    columns: [{ title: "change", fit: "keep" }, step, { title: "old" }, step, { title: "new" }],
    rows: aligned.slice(0, MOST_ROWS).flatMap(rowsOf),
  };
}

function changeText(change: DecisionChange): Text {
  const minor = toned("muted", change.material ? "" : " (minor)");
  return [toned("muted", `${placeOf(change)}  `), change.summary, minor];
}

function decisionBlocks(diff: RunDiff, changes: DecisionChange[]): Block[] {
  if (changes.length === 0) {
    // A note then says what was not compared.
    const isPartial = diff.notes.some((note) => /written as text|release 0\.1/.test(note));
    return isPartial ? [] : [block.text("The runs made the same decisions.")];
  }
  // The table already says all that there is to say of a model's choices.
  const items = changes.filter(({ recorded }) => recorded).slice(0, MOST_CHANGES).map(changeText);
  const isCut = diff.aligned.length > MOST_ROWS || items.length === MOST_CHANGES;
  const total = `${count(changes.length, "change")} in decisions${isCut ? "; --json has them all" : ""}.`;
  return block.all(alignedTable(diff), block.text(total), block.list(items));
}

function runChangeBlocks({ summary, regression, before, after }: RunChange): Block[] {
  const [old, now] = [before, after].map((text) => text !== undefined && quoted(text || "(none)"));
  return block.all(block.text(regression ? toned("bad", summary) : summary), block.facts({ old, new: now }));
}

export function runDiffView(diff: RunDiff): Block[] {
  const { before, after, firstDivergence: first } = diff;
  const others = diff.changes.filter((change): change is RunChange => !isDecisionChange(change));
  const sideText = ({ id = "baseline", decisions }: ComparedRun) => `${id}, ${count(decisions, "decision")}`;
  return diffFrame(diff, [
    block.facts({
      old: sideText(before),
      new: sideText(after),
      "first divergence": first && changeText(first),
    }),
    decisionBlocks(diff, diff.changes.filter(isDecisionChange)),
    others.length && block.heading("Other differences"),
    others.map(runChangeBlocks),
  ]);
}
