import { marksOf } from "../../../features/inspect/view/marks.ts";
import { stepInRun, stepView } from "../../../features/inspect/view/step.ts";
import { requestAt } from "../../../features/replay/mod.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { Block } from "../../../render/blocks.ts";
import type { StepLink } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { PLAIN_MISTAKE } from "../../../store/annotations.ts";
import { annotationNames, type StepAnnotation } from "../annotations.ts";
import { button, choice, hidden, link } from "../controls.ts";
import { addressWith, type Params, pathOf } from "../draw.ts";
import { addressOf } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";
import type { RunReading } from "../run_reading.ts";

/** A longer text is read in stretches, since a browser is slow to lay it out. */
const STRETCH = 100_000;

/** The address of a step on the page that shows it. */
export type StepAddress = (step: number, params?: Params) => string;

export interface PanesPlan {
  address: StepAddress;
  /** The step in the panel. */
  step?: Step;
  /** Where closing the panel leads. Only a step that was asked for opens it on a phone. */
  closed: string;
  isChosen: boolean;
  /** What stands between the overview and the steps. */
  controls?: Content;
  /** Takes the place of the forms for annotations. */
  verdict?: Content;
}

function requestBlocks({ run }: RunReading, { index }: Step): Block[] {
  const { url, body } = requestAt(run, index);
  return [block.heading(`Request of step ${index}`, url), block.quote(body, { syntax: "json", whole: true })];
}

function toolbar(reading: RunReading, { index, call }: Step, plan: PanesPlan, request: PageRequest): Content {
  const { run, member, path, placeOf } = reading;
  const marked = marksOf(run).map(({ step }) => step).sort((a, b) => a - b);
  const jump = (step: number | undefined, label: string, key: string) =>
    step !== undefined && link(plan.address(step), label, plan.verdict ? undefined : key);
  const isRaw = Boolean(request.param("raw"));
  const at = run.threads.length > 1 && placeOf({ step: index });
  return h(
    "div.bar.tools",
    link(addressWith(pathOf("runs", addressOf(member), "steps", index), { at }), "Link"),
    call &&
      link(plan.address(index, { raw: !isRaw && "1" }), isRaw ? "Back to the step" : "Raw request", "r"),
    call && isRaw && link(`${path}/steps/${index}/request`, "As it was sent"),
    h("span.end"),
    jump(marked.findLast((step) => step < index), "← finding", "p"),
    jump(marked.find((step) => step > index), "finding →", "n"),
    h("a.close", { href: plan.closed, "aria-label": "Close the step" }, "×"),
  );
}

/** A form about one step, whose id stays while the step's number may not. `name` tells it from the step's others. */
export function stepForm(
  reading: RunReading,
  step: number,
  name: string,
  then: string | undefined,
  ...fields: Content[]
) {
  const at = reading.placeOf({ step });
  const [id, action] = [`${reading.run.key}-${at}-${name}`, `${reading.path}/steps/${step}/annotations`];
  return h(
    "form.bar",
    { id, method: "post", action, "data-draft": true, "data-then": then },
    hidden({ at }),
    fields,
  );
}

export function noteField(value?: string, key?: string): Content {
  return h("input", {
    name: "note",
    value,
    maxlength: 2000,
    placeholder: "Why",
    "aria-label": "Note",
    "data-key": key,
  });
}

/** Each saved annotation in a form that corrects or removes it, and a form for a new one. */
async function annotationForms(reading: RunReading, { index }: Step, request: PageRequest): Promise<Content> {
  const { hits = [], annotations = [] } = reading.run;
  const saved = annotations.filter(({ step }) => step === index);
  const names = await annotationNames(request);
  const fields = ({ motif, hit, note }: Omit<StepAnnotation, "step">, key?: string) => [
    choice("hit", hit ? "yes" : "no", [["yes", "Is"], ["no", "Is not"]], "Is or is not"),
    choice(
      "motif",
      motif,
      names.filter((name) => name === motif || !saved.some((each) => each.motif === name)),
    ),
    noteField(note && request.clean(note), key),
  ];
  const forms = saved.map((annotation, at) =>
    stepForm(
      reading,
      index,
      `as-${annotation.motif}`,
      undefined,
      hidden({ was: annotation.motif }),
      fields(annotation, at ? undefined : "a"),
      button("Save", {}),
      button("Remove", { name: "removal", value: "1" }),
    )
  );
  const fired = hits.filter(({ step }) => step === index).map(({ motif }) => motif);
  const motif = [...fired, PLAIN_MISTAKE, ...names].find((name) =>
    !saved.some((each) => each.motif === name)
  )!;
  const blank = fields({ motif, hit: true }, saved.length ? undefined : "a");
  const fresh = stepForm(reading, index, "new", undefined, blank, button("Annotate", {}));
  return saved.length ? [forms, h("details", h("summary", "Another annotation"), fresh)] : fresh;
}

/** One step in full, with what can be done to it. */
export async function stepPanel(
  reading: RunReading,
  step: Step,
  plan: PanesPlan,
  request: PageRequest,
): Promise<Content> {
  const [raw, find, offset] = ["raw", "find", "offset"].map((name) => request.param(name));
  const blocks = raw && step.call ? requestBlocks(reading, step) : stepView(stepInRun(reading.run, step));
  const stretch = {
    length: STRETCH,
    offset: offset ? Number(offset) || 0 : undefined,
    phrase: find,
    href: (offset: number) => plan.address(step.index, { raw, find, offset }),
  };
  return [
    toolbar(reading, step, plan, request),
    request.view(blocks, { stretch, href: ({ step }: StepLink) => plan.address(step) }),
    h("div.forms", plan.verdict ?? await annotationForms(reading, step, request)),
  ];
}
