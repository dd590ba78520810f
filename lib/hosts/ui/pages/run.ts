import { isBeingRecorded } from "../../../load/being_recorded.ts";
import { focusedSteps, stepAt } from "../../../model/steps.ts";
import { count } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { threadName } from "../../../features/inspect/view/charts.ts";
import { type MarkedRun, marksOf } from "../../../features/inspect/view/marks.ts";
import { runOverview } from "../../../features/inspect/view/run.ts";
import { transcriptOf } from "../../../features/inspect/view/transcript.ts";
import type { StepLink } from "../../../render/blocks.ts";
import { choice, link, live } from "../controls.ts";
import type { Page } from "../layout.ts";
import { type PageRequest, pathOf } from "../page_request.ts";
import { versionOf } from "../served_runs.ts";
import { annotationsOf } from "./motifs.ts";
import { stepPanel } from "./step.ts";

/** How many steps a page lists. */
const WINDOW = 400;
const CHART_WIDTH = 760;

function stepsShown(run: MarkedRun, request: PageRequest): Step[] {
  const [thread, only] = [request.param("thread"), request.param("only")];
  const marked = new Set(marksOf(run).map(({ step }) => step));
  return focusedSteps(run).filter((step) =>
    (!thread || step.thread === Number(thread)) &&
    (!only || marked.has(step.index) || step.error !== undefined)
  );
}

function filters(run: MarkedRun, request: PageRequest): Content {
  const threads = [...run.threads.keys()].map((
    at,
  ) => [String(at), request.clean(threadName(run.threads, at))]);
  return h(
    "form.bar",
    { "data-instant": true, action: `${request.runPath(run.id)}#steps`, id: "steps" },
    choice("only", request.param("only"), [["", "all steps"], ["findings", "findings and errors"]]),
    threads.length > 1 && choice("thread", request.param("thread"), [["", "all threads"], ...threads]),
    isBeingRecorded(run.source) && h("span.live", "● Being recorded"),
    h(
      "span.end",
      link(`/diff?before=${run.key}`, "Compare with another run"),
    ),
  );
}

/** The stretch of steps that holds the chosen one, between links to the stretches on either side. */
function stepList(run: MarkedRun, steps: Step[], chosen: number, request: PageRequest): Content {
  const place = Math.max(0, steps.findLastIndex(({ index }) => index <= chosen));
  const start = place - place % WINDOW;
  const href = (step: StepLink) => request.changed({ raw: "" }, request.stepPath(step));
  const more = (at: number, amount: number, noun: string, key: string) =>
    amount > 0 &&
    h("div.bar", link(href({ trajectory: run.id, step: steps[at].index }), count(amount, noun), key));
  return [
    more(start - 1, start, "earlier step", "k"),
    request.view([transcriptOf(run, steps.slice(start, start + WINDOW))], { href }),
    more(start + WINDOW, steps.length - start - WINDOW, "later step", "j"),
  ];
}

/** A run opens where its trouble is, or at its end while it grows. */
function openingStep(run: MarkedRun, steps: Step[]): Step | undefined {
  if (isBeingRecorded(run.source)) return steps.at(-1);
  const shown = new Set(steps);
  return marksOf(run).map(({ step }) => run.steps[step]).find((step) => shown.has(step)) ?? steps[0];
}

export async function runPage(request: PageRequest, address: string, step?: string): Promise<Page> {
  const member = await request.runs.at(address);
  const [opened, { id }] = [await request.runs.open(member), member];
  request.shown = { id, address };
  const run = { ...opened, annotations: await annotationsOf(member, opened, request) };
  const steps = stepsShown(run, request);
  const chosen = step === undefined ? openingStep(run, steps) : stepAt(run, Number(step));
  const panel = h(
    step === undefined ? "aside" : "aside.chosen",
    { id: "step", "data-path": chosen && request.stepPath({ trajectory: id, step: chosen.index }) },
    chosen ? await stepPanel(run, chosen, request) : h("p.dim", "No step to show."),
  );
  const title = step === undefined ? `Run ${id}` : `Step ${step} of ${id}`;
  if (request.url.searchParams.has("panel")) return { title, content: panel };
  const left = live(pathOf("runs", address, "version"), versionOf(opened), [
    request.view(runOverview(run), { width: CHART_WIDTH }),
    filters(run, request),
    stepList(run, steps, chosen?.index ?? 0, request),
  ]);
  return { title, section: "Runs", wide: true, content: h("div.panes", left, panel) };
}
