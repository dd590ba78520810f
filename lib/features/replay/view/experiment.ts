import { argumentsLine } from "../../../model/arguments.ts";
import { stepExcerpt } from "../../../model/steps.ts";
import { count } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type {
  ArmResult,
  Comparison,
  Example,
  Experiment,
  FixResult,
  Grade,
  HealthyResult,
  Verdict,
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
import { bestFix, noneWorked, VERDICT_TONES } from "./verdicts.ts";

const GRADE_TONES: Record<Grade, Tone> = { good: "good", mistake: "bad", unexpected: "warn", idle: "warn" };

type NamedArm = ArmResult & { name: string; verdict?: Verdict };

function headline({ control, fixes, motif }: Experiment): [Tone, string] {
  const { samples, failed, rate } = control;
  if (!samples) return ["bad", failed ? "Every call failed." : "No reply was received."];
  if (!fixes.length) {
    return ["strong", `${motif} recurs in ${interval(rate, "percent")} of ${count(samples, "replay")}.`];
  }
  const best = bestFix(fixes);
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
    block.heading([`${name}: `, toned(VERDICT_TONES[verdict], verdict)]),
    block.text(reason),
    block.facts({
      "good replies": fix.pairs && pointsChange(effect),
      "holds for": verdict !== "inconclusive" && holds,
      "healthy steps": fix.healthy && healthyText(fix.healthy),
      "to settle it": moreCalls && fix.pairs && `about ${count(moreCalls, "more call")}`,
    }),
  );
}

function evidenceChart(comparisons: (Comparison & { name: string })[]): Block[] {
  const lines = comparisons.filter(({ pairs }) => pairs).map(({ name, evidence }) => ({
    name,
    points: [1, ...evidence].map((value, pairs): [number, number] => [2 * pairs, value]),
  }));
  if (!lines.length) return [];
  return [{
    type: "series",
    title: "Evidence that each fix works",
    x: { label: "calls" },
    y: { label: "evidence", log: true },
    lines,
    rules: [{ y: comparisons[0].threshold, label: "improved" }],
  }];
}

function armTable(arms: NamedArm[]): Block {
  const numbers = ["samples", "mistake", "good", "idle", "failed", "cost"];
  return {
    type: "table",
    columns: [{ title: "arm" }, ...numbers.map((title) => ({ title, align: "right" as const }))],
    rows: arms.map(({ name, samples, rate, good, grades, failed, cost }) => [
      name,
      String(samples),
      ...[rate, good].map(({ value }) => samples ? percent(value) : UNKNOWN),
      String(grades.idle),
      String(failed),
      dollars(cost),
    ]),
  };
}

function rateChart(arms: NamedArm[]): Block[] {
  const rows = arms.filter(({ samples }) => samples).map(({ name, rate, verdict }) => ({
    ...rate,
    label: name,
    tone: verdict && VERDICT_TONES[verdict],
  }));
  return rows.length > 1
    ? [{ type: "intervals", title: "Replies with the mistake", format: "percent", rows }]
    : [];
}

function stepTable({ steps }: Experiment): Block {
  return block.table(
    { run: "left", step: "keep", recurs: "right keep", original: "left" },
    steps.map((step) => [
      named(step.trajectory),
      stepNumber(step),
      step.samples ? `${step.mistakes} of ${step.samples}` : UNKNOWN,
      quoted(step.excerpt),
    ]),
  );
}

function replyLine(reply: Step): Text {
  if (!reply.toolCalls.length) return quoted(stepExcerpt(reply) || "(empty)");
  return reply.toolCalls.flatMap((
    call,
  ) => [toned("code", `${call.name} `), quoted(`${argumentsLine(call)} `)]);
}

function exampleBlocks(arms: (NamedArm & Partial<FixResult>)[]): Block[] {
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

export function experimentView(experiment: Experiment): Block[] {
  const { motif, steps, hits, control, fixes, estimate, skipped } = experiment;
  const runs = new Set(steps.map(({ trajectory }) => trajectory)).size;
  const drawn = `${count(steps.length, "step")}${hits > steps.length ? ` of ${hits}` : ""} in ${
    count(runs, "run")
  }`;
  const heading = block.heading(`Experiment on ${motif}`, drawn);
  const closing = [...spentBlocks(experiment), ...skippedBlocks(skipped)];
  if (estimate) return [heading, estimateCallout(estimate), ...closing];
  const arms = [{ ...control, name: "control" }, ...fixes];
  return block.all(
    heading,
    block.callout(...headline(experiment)),
    rateChart(arms),
    fixes.flatMap(verdictBlocks),
    fixes.length && block.heading("Samples"),
    armTable(arms),
    evidenceChart(fixes),
    exampleBlocks(arms),
    block.fold(`The control at ${count(steps.length, "step")}`, stepTable(experiment), {
      open: !fixes.length,
    }),
    closing,
  );
}
