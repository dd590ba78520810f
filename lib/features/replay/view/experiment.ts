import { argumentsLine } from "../../../model/arguments.ts";
import { stepExcerpt } from "../../../model/steps.ts";
import { count } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type {
  ArmResult,
  Example,
  Experiment,
  FixResult,
  Grade,
  HealthyResult,
  TestedStep,
} from "../types.ts";
import {
  type Block,
  named,
  quoted,
  stepNumber,
  type Text,
  type Tone,
  toned,
} from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { dollars, interval, percent, points, pointsChange, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { estimateCallout, spentBlocks } from "./spent.ts";
import { changeBlocks } from "./changes.ts";
import { searchBlocks } from "./search.ts";
import { noneWorked, VERDICT_TONES, verdictText } from "./verdicts.ts";

const GRADE_TONES: Record<Grade, Tone> = { good: "good", mistake: "bad", unexpected: "warn", idle: "warn" };

/** A fix, or the control, which has no verdict. */
type NamedArm = ArmResult & Partial<FixResult> & { name: string };

function headline({ control, fixes, best, motif, search }: Experiment): [Tone, string] {
  const { samples, failed, rate } = control;
  if (search?.pending) return ["strong", search.pending];
  if (search && !best && (samples || !failed)) {
    const tried = `${count(fixes.length, "edit")} ${fixes.length === 1 ? "was" : "were"} tried`;
    const why = samples && control.grades.good === samples
      ? ", but the mistake did not come back without them"
      : "";
    return ["warn", `No fix found. ${tried}${why}.`];
  }
  if (!samples) return ["bad", failed ? "Every call failed." : "No reply was received."];
  if (!fixes.length) {
    return ["strong", `${motif} recurs in ${interval(rate, "percent")} of ${count(samples, "replay")}.`];
  }
  if (!best) return noneWorked(fixes);
  const change = `${motif} went from ${percent(rate.value)} to ${percent(best.rate.value)} of replies`;
  return ["good", `${best.name} works on ${best.scope}: ${change}.`];
}

function healthyText({ steps, samples, good, harm, effect }: HealthyResult): Text {
  if (!steps) return toned("warn", "there are none that it changes, so harm was not checked");
  const paired = effect ? `, ${points(effect.value)} points against the control` : "";
  const seen = samples
    ? `${percent(good.value)} of ${count(samples, "reply", "replies")} good${paired}`
    : "no replies";
  return [`${seen}; `, harm === "none found" ? "no harm found" : toned("bad", `harm ${harm}`)];
}

function verdictBlocks(fix: FixResult): Block[] {
  const { name, verdict, reason, effect, scope, runs, moreCalls } = fix;
  const whyNotNew = runs < 5 ? "; new runs take five or more" : "; too few agree for new runs";
  const holds = `${scope} (${count(runs, "run")} sampled${scope === "new runs" ? "" : whyNotNew})`;
  return block.all(
    block.heading([`${name}: `, verdictText(verdict)]),
    block.text(reason),
    fix.fix?.description && block.text(quoted(fix.fix.description)),
    changeBlocks(fix),
    block.facts({
      "good replies": fix.pairs && pointsChange(effect),
      "holds for": verdict !== "inconclusive" && holds,
      "healthy steps": fix.healthy && healthyText(fix.healthy),
      "to settle it": moreCalls && fix.pairs && `about ${count(moreCalls, "more call")}`,
    }),
  );
}

function evidenceChart(fixes: FixResult[]): Block {
  const lines = fixes.filter(({ pairs }) => pairs).map(({ name, evidence }) => ({
    name,
    points: [1, ...evidence].map((value, pairs): [number, number] => [2 * pairs, value]),
  }));
  const rules = [{ y: fixes[0].threshold, label: "improved" }];
  const axes = { x: { label: "calls" }, y: { log: true } };
  return block.series("Evidence that each fix works", { ...axes, lines, rules });
}

function armTable(arms: NamedArm[]): Block {
  return block.tableOf(arms, [
    { title: "arm", cell: ({ name }) => name },
    { title: "samples", align: "right", cell: ({ samples }) => String(samples) },
    { title: "mistake", align: "right", cell: (arm) => arm.samples ? percent(arm.rate.value) : UNKNOWN },
    { title: "good", align: "right", cell: (arm) => arm.samples ? percent(arm.good.value) : UNKNOWN },
    { title: "idle", align: "right", cell: ({ grades }) => String(grades.idle) },
    { title: "failed", align: "right", cell: ({ failed }) => String(failed) },
    { title: "cost", align: "right", cell: ({ cost }) => dollars(cost) },
  ]);
}

function rateChart(arms: NamedArm[]): Block[] {
  const rows = arms.filter(({ samples }) => samples)
    .map(({ name, rate, verdict }) => ({ ...rate, label: name, tone: verdict && VERDICT_TONES[verdict] }));
  return rows.length > 1 ? [block.intervals("Replies with the mistake", "percent", rows)] : [];
}

function stepTable({ steps }: Experiment): Block {
  const recurs = ({ mistakes, samples }: TestedStep) => samples ? `${mistakes} of ${samples}` : UNKNOWN;
  return block.tableOf(steps, [
    { title: "run", cell: ({ trajectory }) => named(trajectory) },
    { title: "step", fit: "keep", cell: stepNumber },
    { title: "recurs", align: "right", fit: "keep", cell: recurs },
    { title: "original", cell: ({ excerpt }) => quoted(excerpt) },
  ]);
}

function replyLine(reply: Step): Text {
  if (!reply.toolCalls.length) return quoted(stepExcerpt(reply) || "(empty)");
  return reply.toolCalls.flatMap((
    call,
  ) => [toned("code", `${call.name} `), quoted(`${argumentsLine(call)} `)]);
}

function exampleBlocks(arms: NamedArm[]): Block[] {
  const row = (name: string, example: Example) => [
    name,
    toned(GRADE_TONES[example.grade], example.grade),
    stepNumber(example),
    replyLine(example.reply),
  ];
  const rows = arms.flatMap(({ name, examples, healthy }) => [
    ...examples.map((example) => row(name, example)),
    ...healthy?.example ? [row(`${name}, healthy step`, healthy.example)] : [],
  ]);
  const errors = arms.flatMap(({ name, errors }) =>
    errors.map((error) => [`${name}: `, quoted(error, "bad")])
  );
  return block.all(
    block.table({ arm: "left", grade: "keep", step: "right", "example reply": "left" }, rows),
    block.list(errors),
  );
}

function nextSteps({ id, best, fixes, saved }: Experiment): Block[] {
  const isOpen = fixes.some(({ verdict, history, pairs }) => verdict === "inconclusive" && history && pairs);
  return block.all(
    saved && best?.changes.length && [
      block.next("See it as a patch to your source", `apply ${id}`),
      block.next("Share the proof", `report ${id}`),
    ],
    saved && !best && isOpen && block.next("Add samples", `experiment --continue ${id}`),
  );
}

export function experimentView(experiment: Experiment): Block[] {
  const { motif, steps, hits, control, search, estimate, skipped } = experiment;
  const { fixes = [], raced = [] } = Object.groupBy(
    experiment.fixes,
    (fix) => fix.racedOnly ? "raced" : "fixes",
  );
  const runs = new Set(steps.map(({ trajectory }) => trajectory)).size;
  const drawn = count(steps.length, "step") + (hits > steps.length ? ` of ${hits}` : "");
  const heading = block.heading(`Experiment on ${motif}`, `${drawn} in ${count(runs, "run")}`);
  const closing = [...spentBlocks(experiment), ...skippedBlocks(skipped), ...nextSteps(experiment)];
  const searched = search && searchBlocks(search, raced);
  if (estimate) {
    const edits = fixes.map((fix) => [block.heading(fix.name), changeBlocks(fix)]);
    return block.all(heading, estimateCallout(estimate), edits, searched, closing);
  }
  const answer = block.callout(...headline(experiment));
  if (search?.pending) return [heading, answer];
  const arms = [{ ...control, name: "control" }, ...fixes];
  return block.all(
    heading,
    answer,
    rateChart(arms),
    fixes.flatMap(verdictBlocks),
    searched,
    (fixes.length || search) && block.heading("Samples"),
    armTable(arms),
    fixes.length && evidenceChart(fixes),
    exampleBlocks(arms),
    block.fold(`The control at ${count(steps.length, "step")}`, stepTable(experiment), {
      open: !experiment.fixes.length,
    }),
    closing,
  );
}
