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
import type { Block } from "../../../render/blocks.ts";
import { named, quoted, stepNumber, type Text, type Tone, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dollars, interval, percent, points, pointsChange, UNKNOWN } from "../../../render/format.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { motifAliases } from "../../common/motif_name.ts";
import { estimateCallout, spentBlocks } from "./spent.ts";
import { changeBlocks } from "./changes.ts";
import { searchBlocks } from "./search.ts";
import { wholeTaskBlocks } from "./whole_tasks.ts";
import { noneWorked, VERDICT_TONES, verdictText } from "./verdicts.ts";

export const GRADE_TONES: Record<Grade, Tone> = {
  good: "good",
  mistake: "bad",
  unexpected: "warn",
  idle: "warn",
};

/** A fix, or the control, which has no verdict. */
type NamedArm = ArmResult & Partial<FixResult> & { name: string };

function headline({ control, fixes, best, motif, cause, search, stopped }: Experiment): [Tone, string] {
  const { samples, failed, rate } = control;
  if (search?.pending) return ["strong", search.pending];
  if (search && !best && (samples || !failed)) {
    const { length } = fixes.filter(({ samples }) => samples);
    const tried = `${count(length, "edit")} ${length === 1 ? "was" : "were"} tried`;
    const why = samples && control.grades.good === samples
      ? ", but the mistake did not come back without them"
      : "";
    const cut = stopped ? ` before ${stopped === "aborted" ? "the interruption" : "the cap"}` : "";
    return ["warn", `No fix found${cut}. ${tried}${why}.`];
  }
  if (!samples) return ["bad", failed ? "Every call failed." : "No reply was received."];
  if (!fixes.length) {
    return ["strong", `${motif} recurs in ${interval(rate, "percent")} of ${count(samples, "replay")}.`];
  }
  if (!best) return noneWorked(fixes);
  const change = `${cause ? "the mistake" : motif} went from ${percent(rate.value)} to ${
    percent(best.rate.value)
  } of replies`;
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

export function verdictFacts({ verdict, pairs, effect, scope, runs, healthy, moreCalls }: FixResult): Block {
  const whyNotNew = runs < 5
    ? "; a claim about new runs needs five"
    : "; too few agree for a claim about new runs";
  const holds = `${scope} (${count(runs, "run")} sampled${scope === "new runs" ? "" : whyNotNew})`;
  return block.facts({
    "good replies": pairs && pointsChange(effect),
    "holds for": verdict !== "inconclusive" && holds,
    "healthy steps": healthy && healthyText(healthy),
    "to settle it": moreCalls && pairs && `about ${count(moreCalls, "more call")}`,
  });
}

export function verdictBlocks(fix: FixResult): Block[] {
  return block.all(
    block.heading([`${fix.name}: `, verdictText(fix.verdict)]),
    fix.fix?.description && block.text(quoted(fix.fix.description)),
    changeBlocks(fix),
    block.text(fix.reason),
    verdictFacts(fix),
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

export function rateChart(arms: NamedArm[]): Block[] {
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

function nextSteps({ id, best, fixes, saved, motifSource, search }: Experiment): Block[] {
  const isOpen = fixes.some(({ verdict, history, pairs }) => verdict === "inconclusive" && history && pairs);
  return block.all(
    saved && best?.changes.length && [
      best.conditional || best.changes.some(({ part }) => part === "hint")
        ? block.next("Run your agent with it", `run --fix experiment:${id} -- <command>`)
        : block.next("See it as a patch to your source", `apply ${id}`),
      block.next("Share the proof", `report ${id}`),
    ],
    saved && !best && isOpen && motifSource && block.next("Add samples", `experiment --continue ${id}`),
    saved && !best && search && !search.judge &&
      block.text(
        "A model can write better edits than these. Add --judge, or --judge batch:<folder> if you have no key.",
      ),
  );
}

/** A judge may have named the motif and the edits after what it read. */
export function experimentAliases({ motif, fixes, search }: Experiment): Block[] {
  const written = search?.judge ? [...fixes, ...search.dropped].map(({ name }) => name) : [];
  return [motifAliases([motif]), block.aliases("edit", written)];
}

export function answerOf(experiment: Experiment): Block {
  return experiment.estimate ? estimateCallout(experiment.estimate) : block.callout(...headline(experiment));
}

const testedIn = ({ fixes }: Experiment) => fixes.filter(({ racedOnly }) => !racedOnly);
const armsOf = (
  experiment: Experiment,
) => [{ ...experiment.control, name: "control" }, ...testedIn(experiment)];

/** All that stands behind the verdicts: the search, the samples, the steps and what they cost. */
export function evidenceBlocks(experiment: Experiment): Block[] {
  const { steps, fixes, search, estimate, skipped } = experiment;
  const [tested, arms] = [testedIn(experiment), armsOf(experiment)];
  return block.all(
    search && searchBlocks(search, fixes.filter(({ racedOnly }) => racedOnly)),
    !estimate && [
      fixes.length && block.heading("Samples"),
      armTable(arms),
      tested.length && evidenceChart(tested),
      exampleBlocks(arms),
      block.fold(`The control at ${count(steps.length, "step")}`, stepTable(experiment), {
        open: !fixes.length,
      }),
    ],
    spentBlocks(experiment),
    skippedBlocks(skipped),
  );
}

export function experimentView(experiment: Experiment): Block[] {
  const { motif, cause, steps, hits, search, wholeTasks, estimate } = experiment;
  const runs = new Set(steps.map(({ trajectory }) => trajectory)).size;
  const drawn = count(steps.length, "step") + (hits > steps.length ? ` of ${hits}` : "");
  const opening = [
    block.heading(`Experiment on ${motif}`, `${drawn} in ${count(runs, "run")}`),
    ...cause ? [block.text(["The cause: ", quoted(cause.name)])] : [],
    answerOf(experiment),
    ...experimentAliases(experiment),
  ];
  if (search?.pending) return opening;
  return block.all(
    opening,
    rateChart(armsOf(experiment)),
    testedIn(experiment).map((fix) =>
      estimate ? [block.heading(fix.name), changeBlocks(fix)] : verdictBlocks(fix)
    ),
    wholeTasks && wholeTaskBlocks(wholeTasks),
    evidenceBlocks(experiment),
    nextSteps(experiment),
  );
}
