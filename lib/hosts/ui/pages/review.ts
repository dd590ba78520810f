// Steps through the runs of a cause or a motif in random order, and through the others, for a person to judge.

import {
  type Review,
  type ReviewItem,
  reviewOf,
  type ReviewQueues,
} from "../../../features/annotations/review.ts";
import { wordsOf } from "../../../features/explain/cause_view.ts";
import type { Interval } from "../../../model/result.ts";
import { count, groupDigits } from "../../../model/text.ts";
import { quoted, type Text, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { percent, UNKNOWN } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { verdictsOn } from "../annotations.ts";
import { button, figures, hidden, link, titleBar } from "../controls.ts";
import { addressWith, type Params, pathOf } from "../draw.ts";
import type { Page } from "../layout.ts";
import { addressOf } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";
import { readRun, type RunReading } from "../run_reading.ts";
import { causeNamed } from "./causes.ts";
import { hitsOf } from "./motifs.ts";
import { runPanes } from "./run.ts";
import { noteField, stepForm } from "./step.ts";

type Side = keyof ReviewQueues;

/** What is reviewed. */
interface Subject {
  /** The name that annotations are saved under. */
  motif: string;
  cause?: string;
  /** The runs that the cause was found in. */
  within?: string;
  claim: Text;
  /** The first step that it flags in each run. */
  flags: Required<ReviewItem>[];
  /** Whether a run that it does not flag could have been. */
  isEligible(key: string): boolean;
}

const KEYS = {
  "y n": "right, wrong",
  "← →": "previous and next run",
  "m": "flagged runs or the others",
  "a": "note",
};

async function queuesOf({ flags, isEligible }: Subject, request: PageRequest): Promise<ReviewQueues> {
  const flagged = new Map(flags.toReversed().map((flag) => [flag.key, flag]));
  const keys = await request.ask("reviewOrder", request.within);
  return {
    flagged: keys.flatMap((key) => flagged.get(key) ?? []),
    others: keys.filter((key) => !flagged.has(key) && isEligible(key)).map((key) => ({ key })),
  };
}

function rate(share: Interval | undefined): Content {
  return share
    ? [percent(share.value), h("small", ` ${percent(share.low)} to ${percent(share.high)}`)]
    : UNKNOWN;
}

function tally({ verdicts, precision, recall, overallRecall }: Review): Content {
  const marks = [...verdicts.flagged.values()];
  const right = marks.filter(Boolean).length;
  return figures({
    right: groupDigits(right),
    wrong: groupDigits(marks.length - right),
    precision: rate(precision),
    missed: [
      groupDigits([...verdicts.others.values()].filter(Boolean).length),
      h("small", ` in ${count(verdicts.others.size, "other run")}`),
    ],
    "recall, of marked mistakes": rate(recall),
    "recall, estimated for all runs": overallRecall
      ? rate(overallRecall)
      : h("small", "needs some other runs judged"),
  });
}

/** The page scrolls to the step, so the panel repeats the main figures. */
function standing({ verdicts, precision, recall, overallRecall }: Review): Content {
  const judged = `${groupDigits(verdicts.flagged.size + verdicts.others.size)} judged`;
  const recalled = overallRecall
    ? [" · recall, estimated ", rate(overallRecall)]
    : [" · recall so far ", rate(recall)];
  return h("div.standing", judged, precision && [" · precision ", rate(precision)], recall && recalled);
}

function verdictForm(subject: Subject, reading: RunReading, step: number, side: Side, next: string): Content {
  const { motif, cause } = subject;
  const saved = reading.run.annotations?.find((each) => each.motif === motif && each.step === step);
  const [yes, no] = side === "flagged" ? ["Right", "Wrong"] : [`Missed at step ${step}`, "Not in this run"];
  const answer = (text: string, hit: boolean, key: string) =>
    button(text, { name: "hit", value: hit ? "yes" : "no", "aria-pressed": String(saved?.hit === hit) }, key);
  return stepForm(
    reading,
    step,
    `review-${motif}`,
    next,
    hidden({ motif, cause, in: subject.within }),
    // Enter in the note would press the first button, and so give a verdict that was not meant.
    h("button", { disabled: true, hidden: true }),
    answer(yes, true, "y"),
    answer(no, false, "n"),
    noteField(saved?.note, "a"),
  );
}

interface Turn {
  item: ReviewItem;
  review: Review;
  /** Its address, and that of the next. */
  at(params: Params): string;
  next: string;
}

async function itemPanes(
  subject: Subject,
  { item, review, at, next }: Turn,
  request: PageRequest,
): Promise<Content> {
  const reading = await readRun(request, addressOf(request.runs.withKey(item.key) ?? item));
  const { run, opened } = reading;
  const marked = run.annotations?.filter(({ motif }) => motif === subject.motif) ?? [];
  const opening = item.step ?? (marked.find(({ hit }) => hit) ?? marked[0] ?? run.suspects?.[0])?.step ?? 0;
  const step = opened.step(request.param("at"), request.param("step") || String(opening));
  const side = item.step === undefined ? "others" : "flagged";
  const verdict = [
    item.note &&
    request.view([block.callout("accent", [toned("strong", `Step ${item.step}: `), quoted(item.note)])]),
    verdictForm(subject, reading, item.step ?? step!.index, side, next),
    standing(review),
  ];
  const address = (step: number, params?: Params) => at({ step, ...params });
  return await runPanes(reading, { address, step, closed: at({}), isChosen: true, verdict }, request);
}

/** The page's content, and the address that keeps to its run. */
async function reviewing(
  subject: Subject,
  request: PageRequest,
  pin: (address: string) => void,
): Promise<Content> {
  const queues = await queuesOf(subject, request);
  const review = reviewOf(queues, await verdictsOn(request, subject.motif));
  const side: Side = request.param("side") === "others" ? "others" : "flagged";
  const [queue, judged] = [queues[side], review.verdicts[side]];
  const asked = request.param("run");
  const place = queue.findIndex(({ key }, place) => asked ? key === asked : !judged.has(place));
  const to = (side: Side, params: Params = {}) =>
    addressWith(request.url.pathname, { in: request.within, side: side === "others" && side, ...params });
  const at = (place: number, params?: Params) => to(side, { run: queue[place]?.key, ...params });
  if (place >= 0) pin(request.changed({ run: queue[place].key }));
  const tab = (name: Side, text: string) =>
    h(
      "a",
      { href: to(name), "aria-current": name === side && "page", "data-key": name !== side && "m" },
      `${text} (${groupDigits(queues[name].length)})`,
    );
  const previous = (place < 0 ? queue.length : place) - 1;
  return [
    request.view([block.text(subject.claim)]),
    tally(review),
    h(
      "div.bar",
      h("nav.tabs", tab("flagged", "Flagged runs"), tab("others", "The others")),
      place >= 0 &&
        h("span", `Run ${groupDigits(place + 1)} of ${groupDigits(queue.length)}, in random order`),
      previous >= 0 && link(at(previous), "← Previous", "ArrowLeft"),
      place >= 0 && place + 1 < queue.length && link(at(place + 1), "Next →", "ArrowRight"),
    ),
    place < 0
      ? h("p.dim", queue.length ? "Each of these runs has been judged." : "There are no such runs.")
      : await itemPanes(subject, {
        item: queue[place],
        review,
        at: (params) => at(place, params),
        next: at(place + 1),
      }, request),
  ];
}

async function reviewPage(
  request: PageRequest,
  section: "Causes" | "Motifs",
  name: string,
  subject: () => Promise<Subject>,
) {
  const back = addressWith(pathOf(section.toLowerCase(), name), { in: request.within });
  const page: Page = { title: `Review of ${name}`, section, wide: true, keys: KEYS, content: [] };
  const body = await request.part(async () =>
    reviewing(await subject(), request, (address) => page.address = address)
  );
  return { ...page, content: [titleBar(["Review of ", link(back, request.clean(name))]), body] };
}

export function causeReviewPage(request: PageRequest, name: string): Promise<Page> {
  return reviewPage(request, "Causes", name, async () => {
    const cause = await causeNamed(request, name);
    return {
      motif: cause.motif.use ?? name,
      cause: name,
      within: request.within,
      claim: wordsOf(cause, cause.name),
      flags: cause.runs.map(({ key, step, why }) => ({ key, step, note: why })),
      isEligible: (key) => request.runs.withKey(key)?.outcome?.success === false,
    };
  });
}

export function motifReviewPage(request: PageRequest, name: string): Promise<Page> {
  return reviewPage(request, "Motifs", name, async () => {
    const { summary, hits } = await hitsOf(request, name);
    return { motif: name, claim: summary?.description ?? "", flags: hits, isEligible: () => true };
  });
}
