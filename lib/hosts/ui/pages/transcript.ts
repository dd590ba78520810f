// The pages that read a run from top to bottom: alone, and beside another.

import type { Member } from "../../../catalog/member.ts";
import { closestPassing, isSameTask, pairTurns } from "../../../features/inspect/beside.ts";
import { besideView } from "../../../features/inspect/view/beside.ts";
import { transcriptOf } from "../../../features/inspect/view/transcript.ts";
import { focusedSteps } from "../../../model/steps.ts";
import { count } from "../../../model/text.ts";
import type { StepLink } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { LONGEST_NAME } from "../../../render/html/sheet.ts";
import { shortNames } from "../../../render/short_names.ts";
import { choice, instantForm, paged } from "../controls.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";
import { isOwnStep, readRun, type RunReading } from "../run_reading.ts";
import { runBar } from "./run.ts";

const [STEPS_ON_A_PAGE, TURNS_ON_A_PAGE] = [100, 200];
/** A longer text keeps its two ends here, and is whole on its step's page. */
const LONGEST_TEXT = 8000;
/** Each must be read to find the most alike. */
const MOST_CANDIDATES = 8;
const MOST_CHOICES = 100;
const KEYS = { "s t b": "steps, transcript, beside", "P F": "mark passed, failed" };

export async function transcriptPage(request: PageRequest, address: string): Promise<Page> {
  const reading = await readRun(request, address);
  const { run, placeOf } = reading;
  const [steps, pager] = paged(focusedSteps(run), request, { size: STEPS_ON_A_PAGE });
  const blocks = [block.heading(`Run ${run.id}`, count(run.steps.length, "step")), transcriptOf(run, steps)];
  const transcript = request.view(blocks, {
    anchor: ({ step }) => `step-${step}`,
    entryId: placeOf,
    unfolded: true,
    characters: LONGEST_TEXT,
    budget: Infinity,
  });
  const content = [runBar(reading, "/transcript"), transcript, pager];
  return { title: `Transcript of ${run.id}`, section: "Runs", keys: KEYS, content };
}

/** The other runs of its task, those that passed first. */
function siblingsOf({ member }: RunReading, { runs }: PageRequest): Member[] {
  const taskOf = (run: Member) => ({ taskId: run.taskId, task: run.own("longTask") ?? run.own("task") });
  const own = taskOf(member);
  return runs.set.members.filter((other) => other !== member && isSameTask(own, taskOf(other)))
    .sort((a, b) => Number(b.outcome?.success === true) - Number(a.outcome?.success === true));
}

async function closestOf(
  reading: RunReading,
  siblings: Member[],
  { runs }: PageRequest,
): Promise<string | undefined> {
  const passing = siblings.filter(({ outcome }) => outcome?.success).slice(0, MOST_CANDIDATES);
  if (passing.length < 2) return passing[0]?.key;
  const closest = async () => closestPassing(reading.run, await Array.fromAsync(runs.set.with(passing)))?.key;
  return await runs.kept(`beside ${reading.run.key}`, closest);
}

function siblingChoice(siblings: Member[], chosen: string, request: PageRequest): Content {
  const offered = siblings.filter(({ key }, at) => at < MOST_CHOICES || key === chosen);
  const names = shortNames(offered.map(({ id }) => request.clean(id)), LONGEST_NAME);
  const options = offered.map(({ key, id, outcome }) => [
    key,
    `${outcome ? outcome.success ? "passed" : "failed" : "no outcome"}: ${names.get(request.clean(id))}`,
  ]);
  const all = offered.some(({ key }) => key === chosen) ? options : [["", "choose a run"], ...options];
  return offered.length > 0 &&
    instantForm(
      request.url.pathname,
      h("label.dim", "Runs of this task ", choice("with", chosen, all, "The other run")),
    );
}

async function aligned(reading: RunReading, address: string, request: PageRequest): Promise<Content> {
  const other = await readRun(request, address);
  const [turns, pager] = paged(pairTurns(reading.run, other.run), request, { size: TURNS_ON_A_PAGE });
  const anchor = (link: StepLink) => `${isOwnStep(reading, link) ? "left" : "right"}-${link.step}`;
  const options = { anchor, characters: LONGEST_TEXT, budget: Infinity };
  return [request.view(besideView(reading.run, other.run, turns), options), pager];
}

export async function besidePage(request: PageRequest, address: string): Promise<Page> {
  const reading = await readRun(request, address);
  const siblings = siblingsOf(reading, request);
  const other = request.param("with") || await closestOf(reading, siblings, request);
  const content = [
    runBar(reading, "/beside"),
    siblingChoice(siblings, other ?? "", request),
    other ? await request.part(() => aligned(reading, other, request)) : h(
      "p.dim",
      "No other run of this task passed. Any two runs can be read side by side from the Diff page.",
    ),
  ];
  return { title: `${reading.run.id} beside another run`, section: "Runs", wide: true, keys: KEYS, content };
}
