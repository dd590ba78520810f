import type { Interval } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import { type Block, named, quoted, stepNumber, toned } from "../../render/blocks.ts";
import { interval } from "../../render/format.ts";
import { skippedBlocks } from "../../render/skipped.ts";
import type { Annotated } from "../../store/annotations.ts";
import { experimentView } from "../replay/view/experiment.ts";
import { hitTable, motifErrorBlocks } from "../scan/view.ts";
import type { MotifTest } from "./agreement.ts";

export function annotationView({ motif, trajectory, step, hit, removed }: Annotated): Block[] {
  return [
    {
      type: "text",
      text: removed
        ? `Removed the annotation of step ${step} of ${trajectory} for ${motif}.`
        : `Step ${step} of ${trajectory} is saved as ${hit ? "a hit" : "a non-hit"} of ${motif}.`,
    },
    { type: "next", label: "Check the motif against its annotations", command: `motif test ${motif}` },
  ];
}

export function motifTestView(result: MotifTest): Block[] {
  const { motif, annotations, precision, recall, disagreements, unannotated } = result;
  const rate = (value: Interval | null, why: string) =>
    value ? interval(value, "percent") : toned("muted", why);
  const agreed = annotations - disagreements.length;
  const verdict: Block[] = [
    {
      type: "callout",
      tone: disagreements.length ? "warn" : "good",
      text: `${motif} agrees with ${agreed} of ${count(annotations, "annotation")}.`,
    },
    {
      type: "facts",
      items: [
        ["precision", rate(precision, "unknown: it fired on no annotated step")],
        ["recall", rate(recall, "unknown: no step is annotated as a hit")],
      ],
    },
  ];
  const nothing: Block[] = [
    { type: "callout", tone: "warn", text: `${motif} has no annotations to check.` },
    { type: "next", label: "Add one", command: `motif annotate ${motif} <run> <step>` },
  ];
  const table: Block = {
    type: "table",
    columns: [
      { title: "run" },
      { title: "step", align: "right", fit: "keep" },
      { title: "the motif", fit: "keep" },
      { title: "note", fit: "wrap" },
      { title: "excerpt", fit: "wrap" },
    ],
    rows: disagreements.map((step) => [
      named(step.trajectory),
      stepNumber(step),
      toned("bad", step.fired ? "fired wrongly" : "missed it"),
      quoted(step.note ?? ""),
      quoted(step.excerpt),
    ]),
  };
  const pending: Block = {
    type: "fold",
    summary: `${count(unannotated.length, "hit")} in these runs not annotated yet`,
    blocks: [hitTable(unannotated)],
  };
  return [
    ...annotations ? verdict : nothing,
    ...disagreements.length ? [table] : [],
    ...unannotated.length ? [pending] : [],
    ...motifErrorBlocks(result.errors),
    ...skippedBlocks(result.skipped),
    ...result.baseline ? experimentView(result.baseline) : [],
  ];
}

export const views = { annotation: annotationView, "motif-test": motifTestView };
