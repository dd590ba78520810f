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
import { dollars, interval, percent, points, pointsChange, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/skipped.ts";
import { estimateCallout, spentBlocks } from "./spent.ts";
import { bestFix, noneWorked, VERDICT_TONES } from "./verdicts.ts";

const GRADE_TONES: Record<Grade, Tone> = { good: "good", mistake: "bad", unexpected: "warn", idle: "warn" };

type NamedArm = ArmResult & { name: string; verdict?: Verdict };

function headline({ control, fixes, motif }: Experiment): Block {
  const say = (tone: Tone, text: string): Block => ({ type: "callout", tone, text });
  if (!control.samples) return say("bad", control.failed ? "Every call failed." : "No reply was received.");
  if (!fixes.length) {
    return say(
      "strong",
      `${motif} recurs in ${interval(control.rate, "percent")} of ${count(control.samples, "replay")}.`,
    );
  }
  const best = bestFix(fixes);
  if (!best) return say(...noneWorked(fixes));
  const change = `${motif} went from ${percent(control.rate.value)} to ${
    percent(best.rate.value)
  } of replies`;
  return say("good", `${best.name} works on ${best.scope}: ${change}.`);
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
  const items: [string, Text][] = [];
  if (fix.pairs) items.push(["good replies", pointsChange(effect)]);
  if (verdict !== "inconclusive") {
    const limit = scope === "new runs"
      ? ""
      : runs < 5
      ? "; new runs take five or more"
      : "; too few agree for new runs";
    items.push(["holds for", `${scope} (${count(runs, "run")} sampled${limit})`]);
  }
  if (fix.healthy) items.push(["healthy steps", healthyText(fix.healthy)]);
  if (moreCalls && fix.pairs) items.push(["to settle it", `about ${count(moreCalls, "more call")}`]);
  return [
    { type: "heading", text: [`${name}: `, toned(VERDICT_TONES[verdict], verdict)] },
    { type: "text", text: reason },
    ...items.length ? [{ type: "facts" as const, items }] : [],
  ];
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
  return {
    type: "table",
    columns: [{ title: "run" }, { title: "step", fit: "keep" }, {
      title: "recurs",
      align: "right",
      fit: "keep",
    }, { title: "original" }],
    rows: steps.map((step) => [
      named(step.trajectory),
      stepNumber(step),
      step.samples ? `${step.mistakes} of ${step.samples}` : UNKNOWN,
      quoted(step.excerpt),
    ]),
  };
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
  const columns = [{ title: "arm" }, { title: "grade", fit: "keep" as const }, {
    title: "step",
    align: "right" as const,
  }, { title: "example reply" }];
  const errors = arms.flatMap(({ name, errors }) =>
    errors.map((error) => [`${name}: `, quoted(error, "bad")])
  );
  return [
    ...rows.length ? [{ type: "table" as const, columns, rows }] : [],
    ...errors.length ? [{ type: "list" as const, items: errors }] : [],
  ];
}

export function experimentView(experiment: Experiment): Block[] {
  const { motif, steps, hits, control, fixes, estimate, skipped } = experiment;
  const runs = new Set(steps.map(({ trajectory }) => trajectory)).size;
  const drawn = `${count(steps.length, "step")}${hits > steps.length ? ` of ${hits}` : ""} in ${
    count(runs, "run")
  }`;
  const heading: Block = { type: "heading", text: `Experiment on ${motif}`, note: drawn };
  const closing = [...spentBlocks(experiment), ...skippedBlocks(skipped)];
  if (estimate) return [heading, estimateCallout(estimate), ...closing];
  const arms = [{ ...control, name: "control" }, ...fixes];
  return [
    heading,
    headline(experiment),
    ...rateChart(arms),
    ...fixes.flatMap(verdictBlocks),
    ...fixes.length ? [{ type: "heading" as const, text: "Samples" }] : [],
    armTable(arms),
    ...evidenceChart(fixes),
    ...exampleBlocks(arms),
    {
      type: "fold",
      open: !fixes.length,
      summary: `The control at ${count(steps.length, "step")}`,
      blocks: [stepTable(experiment)],
    },
    ...closing,
  ];
}
