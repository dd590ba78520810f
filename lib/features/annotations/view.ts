import type { Interval } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { named, quoted, stepNumber, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { interval } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import type { Annotated } from "../../store/annotations.ts";
import { motifAliases } from "../common/motif_name.ts";
import { experimentView } from "../replay/view/experiment.ts";
import { hitTable, motifErrorBlocks } from "../scan/view.ts";
import type { MotifTest } from "./agreement.ts";
import { motifRateView } from "./rate_view.ts";

function annotationView({ motif, trajectory, step, hit, removed }: Annotated): Block[] {
  const text = removed
    ? `Removed the annotation of step ${step} of ${trajectory} for ${motif}.`
    : `Step ${step} of ${trajectory} is saved as ${hit ? "a hit" : "a non-hit"} of ${motif}.`;
  return [
    block.text(text),
    motifAliases([motif]),
    block.next("Check the motif against its annotations", `motif test ${motif}`),
  ];
}

function motifTestView(result: MotifTest): Block[] {
  const { motif, annotations, precision, recall, disagreements, unannotated } = result;
  const rate = (value: Interval | null, why: string) =>
    value ? interval(value, "percent") : toned("muted", why);
  const agreed = annotations - disagreements.length;
  const verdict: Block[] = [
    block.callout(
      disagreements.length ? "warn" : "good",
      `${motif} agrees with ${agreed} of ${count(annotations, "annotation")}.`,
    ),
    block.facts({
      precision: rate(precision, "unknown: it fired on no annotated step"),
      recall: rate(recall, "unknown: no step is annotated as a hit"),
    }),
  ];
  const nothing: Block[] = [
    block.callout("warn", `${motif} has no annotations to check.`),
    block.next("Add one", `motif annotate ${motif} <run> <step>`),
  ];
  const rows = disagreements.map((step) => [
    named(step.trajectory),
    stepNumber(step),
    toned("bad", step.fired ? "fired wrongly" : "missed it"),
    quoted(step.note ?? ""),
    quoted(step.excerpt),
  ]);
  return block.all(
    annotations ? verdict : nothing,
    block.table(
      { run: "left", step: "right keep", "the motif": "keep", note: "wrap", excerpt: "wrap" },
      rows,
    ),
    block.fold(`${count(unannotated.length, "hit")} in these runs not annotated yet`, hitTable(unannotated)),
    motifAliases([motif]),
    motifErrorBlocks(result.errors),
    skippedBlocks(result.skipped),
    result.baseline && experimentView(result.baseline),
  );
}

export const views = { annotation: annotationView, "motif-test": motifTestView, "motif-rate": motifRateView };
