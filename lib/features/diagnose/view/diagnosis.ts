import { runArgument } from "../../../model/run_name.ts";
import { count } from "../../../model/text.ts";
import {
  type Block,
  quoted,
  type SeriesBlock,
  stepLink,
  stepNumber,
  type Text,
  toned,
} from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { duration, percent, tokens } from "../../../render/format.ts";
import { skippedBlocks, warningBlocks } from "../../../render/left_out.ts";
import type { Diagnosis, Leads, Ratings, Suspect } from "../diagnosis.ts";
import { accountBlocks, planBlock } from "./account.ts";
import { chapterTable, healthChart, healthView } from "./health.ts";
import { sumsChart } from "./stages.ts";

const LEADS_LISTED = 10;

function headline({ suspects, trajectory }: Diagnosis): Block {
  if (!suspects.length) {
    return block.callout("warn", "No step to suspect.");
  }
  const [first, ...rest] = suspects.map(({ step }) => stepLink({ trajectory, step }));
  const isEarlier = suspects.some(({ score }) => score > suspects[0].score);
  const text = [
    "Read ",
    first,
    isEarlier ? " first, as the earliest strong suspect" : " first",
    ...rest.flatMap((link) => [", then ", link]),
    ". ",
  ];
  return block.callout("strong", [...text, toned("muted", "These are leads, not a verdict.")]);
}

function suspectBlocks(suspect: Suspect, rank: number, trajectory: string): Block[] {
  const { step, score, chapter, name, role, why, excerpt, quote, causedBy } = suspect;
  const facts: [string, Text][] = [["why", quoted(why)], [name ?? role, quoted(excerpt, "muted")]];
  if (quote) facts.push(["quote", quoted(quote)]);
  if (causedBy !== undefined) facts.push(["told to by", stepLink({ trajectory, step: causedBy })]);
  return [
    block.heading(
      [`${rank + 1}. `, stepLink({ trajectory, step }, `Step ${step}`)],
      `score ${percent(score)}, chapter ${chapter}`,
    ),
    { type: "facts", items: facts },
  ];
}

function charts({ chapters, suspects, cusum }: Diagnosis): Block[] {
  if (!chapters.length) return [];
  const marks: SeriesBlock["marks"] = suspects.map(({ step }, rank) => ({
    x: step,
    label: `suspect ${rank + 1}`,
    tone: "accent",
  }));
  const health = healthChart(chapters, marks);
  return [health, sumsChart(cusum, health.x, chapters.map(({ last }) => last))];
}

function nextBlocks({ trajectory, source, suspects: [first] }: Diagnosis): Block[] {
  if (source === undefined || !first) return [];
  const run = runArgument({ id: trajectory, source });
  const fork = `run --fork ${run}:${first.step} --suspect --repeat 20 --check "<your check>" -- <your agent>`;
  return block.all(
    block.next("Open the first", `inspect ${run} --step ${first.step}`),
    first.captured && block.next("Test it by forking", fork),
  );
}

export function diagnosisView(result: Diagnosis): Block[] {
  const { trajectory, suspects, steps, alarm, chapters, plan } = result;
  const alarmed = alarm === null ? undefined : chapters[alarm];
  const figures = block.figures({
    judge: result.judge,
    steps: `${steps.first}-${steps.last}`,
    tokens: tokens(result.tokens),
    alarm: alarmed ? toned("bad", `by step ${alarmed.last}`) : "none",
    took: duration(result.duration),
  });
  const signs = block.fold(
    `Warning signs in ${count(chapters.length, "chapter")}`,
    chapterTable(chapters),
  );
  return block.all(
    plan && planBlock(plan),
    block.heading(`Diagnosis of ${trajectory}`),
    headline(result),
    figures,
    charts(result),
    suspects.flatMap((suspect, rank) => suspectBlocks(suspect, rank, trajectory)),
    chapters.length && signs,
    accountBlocks(result),
    warningBlocks([{ id: trajectory, warnings: result.warnings }]),
    skippedBlocks(result.skipped),
    nextBlocks(result),
  );
}

export function ratingsView(result: Ratings): Block[] {
  const { chapters, trajectory, plan } = result;
  return [
    plan ? planBlock(plan) : block.heading(`Health of ${trajectory}`, count(chapters.length, "chapter")),
    ...healthView(chapters),
    ...accountBlocks(result),
  ];
}

export function leadsView(result: Leads): Block[] {
  const { leads, trajectory, judge, plan } = result;
  const chart: Block = {
    type: "series",
    title: "Score by step",
    x: { label: "step" },
    y: { label: "score", format: "percent" },
    lines: [{
      name: "score",
      style: "bars",
      points: leads.toSorted((a, b) => a.step - b.step).map(({ step, score }) => [step, score]),
    }],
  };
  const table = block.table(
    { step: "right", score: "right", why: "wrap" },
    leads.slice(0, LEADS_LISTED)
      .map((
        { step, score, why },
      ) => [stepNumber({ trajectory, step }), percent(score), quoted(why)]),
  );
  return block.all(
    plan
      ? planBlock(plan)
      : block.heading(`Leads in ${trajectory}`, `${count(leads.length, "step")} scored by ${judge}`),
    leads.length && [chart, table],
    accountBlocks(result),
  );
}
