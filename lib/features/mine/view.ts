import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { percent } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { hitTable } from "../scan/view.ts";
import type { MinedMotif, MinedRates, MineResult } from "./types.ts";

function headline({ candidates, runs: { failed, succeeded }, tested }: MineResult): Block {
  const compared = `${failed} failed and ${count(succeeded, "successful run")}`;
  if (!failed || !succeeded) {
    return block.callout("warn", `Nothing to compare: mining needs both outcomes, and has ${compared}.`);
  }
  const searched = `${count(tested, "pattern")} tested`;
  if (!candidates.length) {
    return block.callout("muted", `No pattern goes with failure beyond chance in ${compared} (${searched}).`);
  }
  const found = count(candidates.length, "pattern goes", "patterns go");
  return block.callout("warn", `${found} with failure in ${compared}, of ${searched}.`);
}

function ratesText({ failed, succeeded }: MinedRates): string {
  return `${failed.runs} of ${failed.of} failed runs (${percent(failed.rate.value)}), ` +
    `${succeeded.runs} of ${succeeded.of} successful (${percent(succeeded.rate.value)})`;
}

function pText(p: number): string {
  return p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
}

function candidateBlocks({ name, description, evidence }: MinedMotif, place: number): Block[] {
  const { riskDifference, p, pWithinTasks, heldOut, alike, examples } = evidence;
  const withinTasks = pWithinTasks === undefined ? "" : `; ${pText(pWithinTasks)} within tasks`;
  return [
    block.heading([`${place + 1}. `, quoted(description)]),
    block.facts({
      name: quoted(name),
      "found in": ratesText(evidence),
      effect: `runs of like length fail ${Math.round(riskDifference * 100)} points more often with it`,
      chance: `${pText(p)} for the whole search${withinTasks}`,
      "held out": heldOut && ratesText(heldOut),
      "much like": alike.length && quoted(alike.slice(0, 3).join("; ")),
    }),
    hitTable(examples),
  ];
}

function caveats({ candidates, runs, unconfirmed }: MineResult): Block[] {
  const checks = runs.heldOut ? "within tasks or in the held-out runs" : "within tasks";
  return block.remarks([
    unconfirmed > 0 &&
    `${count(unconfirmed, "pattern")} went with failure overall, but did not hold ${checks}.`,
    runs.unlabelled > 0 && `${count(runs.unlabelled, "run")} had no outcome and took no part.`,
    candidates.length > 0 && "A pattern may be a sign of trouble and not its cause: read the examples.",
    candidates.length > 0 && runs.heldOut === 0 &&
    "There were too few runs to hold some out, so check it on new ones.",
  ]);
}

export function candidatesView(candidates: MinedMotif[]): Block[] {
  const rates = candidates.flatMap(({ evidence: { failed, succeeded } }, place) => [
    { label: `${place + 1} in failed runs`, tone: "bad" as const, ...failed.rate },
    { label: `${place + 1} in successful`, tone: "good" as const, ...succeeded.rate },
  ]);
  const chart = block.intervals("Share of runs with each pattern, with 95% intervals", "percent", rates);
  return candidates.length ? [chart, ...candidates.flatMap(candidateBlocks)] : [];
}

function minedView(result: MineResult): Block[] {
  return [
    headline(result),
    ...candidatesView(result.candidates),
    ...caveats(result),
    ...skippedBlocks(result.skipped),
  ];
}

export const views = { mined: minedView };
