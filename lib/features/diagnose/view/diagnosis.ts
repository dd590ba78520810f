import { runArgument } from "../../../model/run_name.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted, stepLink, stepNumber, type Text, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { duration, percent, tokens } from "../../../render/format.ts";
import { skippedBlocks, warningBlocks } from "../../../render/left_out.ts";
import type { Diagnosis, Leads, Ratings, Suspect } from "../diagnosis.ts";
import { accountBlocks, planBlock } from "../../common/judge_view.ts";
import { chapterTable, healthChart, healthView } from "./health.ts";
import { sumsChart } from "./stages.ts";

const LEADS_LISTED = 10;

function headline({ suspects, trajectory, key }: Diagnosis): Block {
  if (!suspects.length) return block.callout("warn", "No step to suspect.");
  const [first, ...rest] = suspects.map(({ step }) => stepLink({ trajectory, key, step }));
  const isEarlier = suspects.some(({ score }) => score > suspects[0].score);
  const order = isEarlier ? " first, as the earliest strong suspect" : " first";
  const caveat = toned("muted", "These are leads, not a verdict.");
  const later = rest.flatMap((link) => [", then ", link]);
  return block.callout("strong", ["Read ", first, order, ...later, ". ", caveat]);
}

function suspectBlocks(suspect: Suspect, rank: number): Block[] {
  const { trajectory, step, score, chapter, name, role, why, excerpt, quote, causedBy } = suspect;
  const facts: [string, Text][] = [["why", quoted(why)], [name ?? role, quoted(excerpt, "muted")]];
  if (quote) facts.push(["quote", quoted(quote)]);
  if (causedBy !== undefined) facts.push(["told to by", stepLink({ trajectory, step: causedBy })]);
  const title = [`${rank + 1}. `, stepLink(suspect, `Step ${step}`)];
  const note = `score ${percent(score)}, chapter ${chapter}`;
  return [block.heading(title, note), { type: "facts", items: facts }];
}

function charts({ chapters, suspects, cusum }: Diagnosis): Block[] {
  if (!chapters.length) return [];
  const marks = suspects.map(({ step }, rank) => ({
    x: step,
    label: `suspect ${rank + 1}`,
    tone: "accent" as const,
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
  return block.all(
    plan && planBlock(plan),
    block.heading(`Diagnosis of ${trajectory}`),
    headline(result),
    figures,
    charts(result),
    suspects.flatMap(suspectBlocks),
    block.fold(`Warning signs in ${count(chapters.length, "chapter")}`, chapterTable(chapters)),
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
  const inOrder = leads.toSorted((a, b) => a.step - b.step);
  const chart = block.series("Score by step", {
    x: { label: "step" },
    y: { format: "percent" },
    lines: [{ name: "score", style: "bars", points: inOrder.map(({ step, score }) => [step, score]) }],
  });
  const table = block.tableOf(leads.slice(0, LEADS_LISTED), [
    { title: "step", align: "right", cell: ({ step }) => stepNumber({ trajectory, step }) },
    { title: "score", align: "right", cell: ({ score }) => percent(score) },
    { title: "why", fit: "wrap", cell: ({ why }) => quoted(why) },
  ]);
  const heading = block.heading(
    `Leads in ${trajectory}`,
    `${count(leads.length, "step")} scored by ${judge}`,
  );
  return block.all(plan ? planBlock(plan) : heading, leads.length && [chart, table], accountBlocks(result));
}
