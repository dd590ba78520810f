import { threadName } from "../../../features/inspect/view/charts.ts";
import { type MarkedRun, marksOf } from "../../../features/inspect/view/marks.ts";
import { runOverview } from "../../../features/inspect/view/run.ts";
import { transcriptOf } from "../../../features/inspect/view/transcript.ts";
import { motifErrorBlocks } from "../../../features/scan/view.ts";
import { focusedSteps } from "../../../model/steps.ts";
import { count } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { StepLink } from "../../../render/spans.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { button, choice, instantForm, link } from "../controls.ts";
import { addressWith, stepPath } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";
import { isOwnStep, readRun, type RunReading } from "../run_reading.ts";
import { type PanesPlan, stepPanel } from "./step.ts";

/** How many steps a page lists at first, and at most as the run grows under its reader. */
const [WINDOW, WIDEST_WINDOW] = [400, 2000];
const CHART_WIDTH = 760;

const RUN_KEYS = { "n p": "next and previous finding", "a": "annotate", "r": "raw request" };

function stepsShown(run: MarkedRun, request: PageRequest): Step[] {
  const [thread, only] = [request.param("thread"), request.param("only")];
  if (!thread && !only) return focusedSteps(run);
  const marked = new Set(marksOf(run).map(({ step }) => step));
  return focusedSteps(run).filter((step) =>
    (!thread || step.thread === Number(thread)) &&
    (!only || marked.has(step.index) || step.error !== undefined)
  );
}

/** The stretch that the reader has already, or else the one that holds the chosen step. */
function windowOf(
  steps: Step[],
  chosen: number,
  { opened }: RunReading,
  request: PageRequest,
): [number, number] {
  const first = opened.atPlace(request.param("from"));
  const size = Math.min(WIDEST_WINDOW, Math.max(WINDOW, Number(request.param("size")) || 0));
  const place = Math.max(0, steps.findLastIndex(({ index }) => index <= (first?.index ?? chosen)));
  const start = first ? place : place - place % WINDOW;
  return [start, start + size];
}

function stepList(reading: RunReading, plan: PanesPlan, request: PageRequest): Content {
  const { run, placeOf, mayGrow } = reading;
  const steps = stepsShown(run, request);
  const [start, end] = windowOf(steps, plan.step?.index ?? 0, reading, request);
  const more = (at: number, amount: number, noun: string, key: string) =>
    amount > 0 &&
    h("div.bar", { id: `more-${key}` }, link(plan.address(steps[at].index), count(amount, noun), key));
  const href = ({ step }: StepLink) => plan.address(step);
  return h(
    "section",
    { id: "steps", "data-growing": mayGrow },
    more(start - 1, start, "earlier step", "k"),
    request.view([transcriptOf(run, steps.slice(start, end))], { href, entryId: placeOf, budget: Infinity }),
    more(end, steps.length - end, "later step", "j"),
  );
}

function overview(reading: RunReading, { address }: PanesPlan, request: PageRequest): Content {
  const { run, opened, errors } = reading;
  const href = (link: StepLink) =>
    isOwnStep(reading, link) ? address(link.step) : stepPath(request.runs, link);
  const name = JSON.stringify([address(0), run.hits?.length, run.suspects, run.annotations, errors.length]);
  return opened.kept(
    name,
    () => request.view([...runOverview(run), ...motifErrorBlocks(errors)], { width: CHART_WIDTH, href }),
  );
}

/** A run's overview and steps, beside one step in full. */
export async function runPanes(reading: RunReading, plan: PanesPlan, request: PageRequest): Promise<Content> {
  const { step, isChosen } = plan;
  const facts = { id: "step", "data-place": step && reading.placeOf({ step: step.index }) };
  const panel = h(
    isChosen ? "aside.step.chosen" : "aside.step",
    { ...facts, "data-find": request.clean(request.param("find")) || undefined },
    step ? await stepPanel(reading, step, plan, request) : h("p.dim", "No step to show."),
  );
  if (request.param("panel")) return panel;
  const left = h(
    "div.left",
    overview(reading, plan, request),
    plan.controls,
    stepList(reading, plan, request),
  );
  return h("div.panes", left, panel);
}

function filters({ run, path, isRecording }: RunReading, request: PageRequest): Content {
  const threads = [...run.threads.keys()].map((
    at,
  ) => [String(at), request.clean(threadName(run.threads, at))]);
  return instantForm(
    `${path}#steps`,
    choice(
      "only",
      request.param("only"),
      [["", "all steps"], ["findings", "findings and errors"]],
      "Which steps",
    ),
    threads.length > 1 && choice("thread", request.param("thread"), [["", "all threads"], ...threads]),
    isRecording && h("span.live", "● Being recorded"),
  );
}

/** Only a run that was read from a file can be found again by its label. */
function outcomeForm({ member: { label, outcome, source, log }, path }: RunReading): Content {
  const mark = (value: string, key: string, success: boolean) =>
    outcome?.success !== success && button(`Mark ${value}`, { name: "outcome", value }, key);
  return source !== undefined && !log.origin.isLoaded && h(
    "form.bar.end",
    { method: "post", action: `${path}/outcome` },
    label?.outcome && [
      h("span.dim", `Marked as ${label.outcome.success ? "passed" : "failed"}`),
      button("Remove the mark", { name: "outcome", value: "none" }),
    ],
    mark("passed", "P", true),
    mark("failed", "F", false),
  );
}

/** The ways to read one run. */
export function runBar(reading: RunReading, current: "" | "/transcript" | "/beside"): Content {
  const { path, run } = reading;
  const tabs = [["", "Steps", "s"], ["/transcript", "Transcript", "t"], [
    "/beside",
    "Beside a passing run",
    "b",
  ]];
  return h(
    "div.bar",
    h("a.back", { href: "/runs" }, "← List"),
    h(
      "nav.tabs",
      tabs.map(([end, text, key]) =>
        h("a", { href: path + end, "data-key": key, "aria-current": end === current && "page" }, text)
      ),
    ),
    link(addressWith("/diff", { before: run.key }), "Diff with another run"),
    outcomeForm(reading),
  );
}

/** A run opens where its trouble is, or at its end while it is recorded. */
function openingStep({ run, isRecording }: RunReading, request: PageRequest): Step | undefined {
  const steps = stepsShown(run, request);
  if (isRecording) return steps.at(-1);
  return marksOf(run).values().map(({ step }) => run.steps[step]).find((step) => steps.includes(step)) ??
    steps[0];
}

export async function runPage(request: PageRequest, address: string, number?: string): Promise<Page> {
  const reading = await readRun(request, address);
  const { run, opened, path } = reading;
  const step = opened.step(request.param("at"), number) ?? openingStep(reading, request);
  const kept = { only: request.param("only"), thread: request.param("thread") };
  const plan: PanesPlan = {
    address: (step, params) => addressWith(`${path}/steps/${step}`, { ...kept, ...params }),
    step,
    closed: addressWith(path, kept),
    isChosen: number !== undefined,
    controls: filters(reading, request),
  };
  return {
    title: number === undefined ? `Run ${run.id}` : `Step ${step!.index} of ${run.id}`,
    section: "Runs",
    wide: true,
    address: number && request.changed({}, `${path}/steps/${step!.index}`),
    keys: { ...RUN_KEYS, "t b": "transcript, beside", "P F": "mark passed, failed" },
    content: [runBar(reading, ""), await runPanes(reading, plan, request)],
  };
}
