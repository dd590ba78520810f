import { projectMotifs } from "../../../motif/open_motifs.ts";
import { requestAt } from "../../../features/replay/mod.ts";
import { argumentsText } from "../../../model/arguments.ts";
import type { Step } from "../../../model/trajectory.ts";
import { type Block, stepLink, toned } from "../../../render/blocks.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { type MarkedRun, marksOf } from "../../../features/inspect/view/marks.ts";
import { stepView } from "../../../features/inspect/view/step.ts";
import { choice, link } from "../controls.ts";
import { type PageRequest, pathOf } from "../page_request.ts";
import { addressOf } from "../served_runs.ts";

/** JSON laid out for reading. Numbers keep their text, since parsing would round a 64-bit seed. */
function indented(body: string): string {
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  const exact = (_key: string, value: unknown, { source = "" } = {}) =>
    typeof value === "number" ? rawJSON(source) : value;
  try {
    return JSON.stringify(JSON.parse(body, exact), null, 2);
  } catch {
    return body;
  }
}

function requestBlocks(run: MarkedRun, step: Step): Block[] {
  const { url, body } = requestAt(run, step.index);
  return [{ type: "heading", text: `Request of step ${step.index}`, note: url }, {
    type: "quote",
    text: indented(body),
  }];
}

/** For a tool's result, the call that it answers. */
function callBlocks(run: MarkedRun, { index, toolCallId, thread }: Step): Block[] {
  const isAnswered = ({ id }: { id: string }) => id === toolCallId;
  const reply = run.steps.findLast((step) =>
    step.index < index && step.thread === thread && step.toolCalls.some(isAnswered)
  );
  const call = reply?.toolCalls.find(isAnswered);
  if (!reply || !call) return [];
  const title = [toned("muted", "Answers the call in "), stepLink({ trajectory: run.id, step: reply.index })];
  return [{ type: "text", text: title }, { type: "quote", text: argumentsText(call) || "no arguments" }];
}

function toolbar(run: MarkedRun, { index, call }: Step, request: PageRequest): Content {
  const path = (step: number) => request.stepPath({ trajectory: run.id, step });
  const marked = marksOf(run).map(({ step }) => step).sort((a, b) => a - b);
  const jump = (step: number | undefined, label: string, key: string) =>
    step !== undefined && link(request.changed({ raw: "" }, path(step)), label, key);
  const isRaw = Boolean(request.param("raw"));
  return h(
    "div.bar",
    link(pathOf("runs", addressOf(request.runs.withId(run.id)!), "steps", index), "Link"),
    call &&
      link(
        request.changed({ raw: isRaw ? "" : "1" }, path(index)),
        isRaw ? "Back to the step" : "Raw request",
        "r",
      ),
    call && isRaw && link(`${path(index)}/request`, "As it was sent"),
    h("span.end"),
    jump(marked.findLast((step) => step < index), "← finding", "p"),
    jump(marked.find((step) => step > index), "finding →", "n"),
  );
}

async function annotationForm(run: MarkedRun, { index }: Step, request: PageRequest): Promise<Content> {
  const fired = run.hits?.find(({ step }) => step === index)?.motif ?? "";
  return h(
    "form.bar",
    { method: "post", action: `${request.stepPath({ trajectory: run.id, step: index })}/annotations` },
    choice("hit", "yes", [["yes", "Is"], ["no", "Is not"]]),
    choice("motif", fired, (await projectMotifs(request.runs.call)).sort()),
    h("input", { name: "note", maxlength: 2000, placeholder: "Why", "aria-label": "Note", "data-key": "a" }),
    h("button", "Annotate"),
  );
}

/** One step in full, with what can be done to it. */
export async function stepPanel(run: MarkedRun, step: Step, request: PageRequest): Promise<Content> {
  const { hits, suspects, annotations } = run;
  const blocks = request.param("raw") && step.call
    ? requestBlocks(run, step)
    : [...stepView({ ...step, hits, suspects, annotations }), ...callBlocks(run, step)];
  return [toolbar(run, step, request), request.view(blocks), await annotationForm(run, step, request)];
}
