import { reviewOf } from "../../../features/annotations/review.ts";
import { causeBlocks, causeFacts, memberTable, wordsOf } from "../../../features/explain/cause_view.ts";
import type { Cause, Explanation } from "../../../features/explain/types.ts";
import {
  causeTable,
  headline,
  unexplainedRemarks,
  unexplainedTable,
} from "../../../features/explain/view.ts";
import { problemBlocks } from "../../../features/scan/view.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { counted } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { interval } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { verdictsOn } from "../annotations.ts";
import { instantForm, link, paged, scopeChoice, titleBar } from "../controls.ts";
import { addressWith, pathOf, withoutLongLists } from "../draw.ts";
import type { Page } from "../layout.ts";
import { NotFound, type ServedRuns } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";

/** Stands for the failed runs that have no cause, as in `RunsLink`. */
export const UNEXPLAINED = "none";

/** Later causes are in the table alone. */
const MOST_DESCRIBED = 8;

export function hasFailures(runs: ServedRuns): boolean {
  return runs.kept("failures", () => runs.set.members.some(({ outcome }) => outcome?.success === false));
}

export async function causeNamed(
  request: PageRequest,
  name: string,
  within = request.within,
): Promise<Cause> {
  const cause = (await request.ask("causes", within)).causes.find(({ motif }) => motif.name === name);
  if (cause) return cause;
  throw new NotFound(`These runs have no cause ${name}. Causes change as runs and outcomes do.`);
}

function view(blocks: Block[], request: PageRequest): Content {
  return request.view(blocks, {}, request.rated);
}

/** What the reviews of its runs have found so far. */
async function reviewed({ motif, runs }: Cause, request: PageRequest): Promise<Content> {
  const saved = await verdictsOn(request, motif.use ?? motif.name);
  const { verdicts, precision } = reviewOf({ flagged: runs, others: [] }, saved);
  const judged = `${verdicts.flagged.size} of ${count(runs.length, "run")} reviewed`;
  return precision && h("span.dim", `${judged}: precision ${interval(precision, "percent")}`);
}

function actions(name: string, { within }: PageRequest, standing?: Content, keys = false): Content {
  const review = addressWith(pathOf("causes", name, "review"), { in: within });
  return h(
    "div.bar",
    name !== UNEXPLAINED && h("a.button", { href: review, "data-key": keys && "v" }, "Review its runs"),
    link(addressWith("/runs", { in: within, cause: name }), "Filter and sort them"),
    standing,
  );
}

async function overview(explanation: Explanation, request: PageRequest): Promise<Content> {
  const { causes, unexplained } = explanation;
  const left = counted(count(unexplained.length, "run"), { cause: UNEXPLAINED });
  return [
    view(block.all(headline(explanation), causeTable(explanation)), request),
    await Array.fromAsync(causes.slice(0, MOST_DESCRIBED), async (cause, at) =>
      h(
        "section",
        view(withoutLongLists(causeBlocks(cause, at + 1)), request),
        actions(cause.motif.name, request, await reviewed(cause, request)),
      )),
    unexplained.length > 0 &&
    h("section", view([block.heading("Unexplained", left), ...unexplainedRemarks(explanation)], request)),
    view(problemBlocks(explanation), request),
  ];
}

export async function causesPage(request: PageRequest): Promise<Page> {
  const content = [
    titleBar("Why do runs fail?", instantForm("/causes", scopeChoice(request))),
    await request.part(async () => overview(await request.ask("causes", request.within), request)),
  ];
  return { title: "Causes", section: "Causes", isList: true, content };
}

async function unexplainedRuns(request: PageRequest): Promise<Content> {
  const explanation = await request.ask("causes", request.within);
  const [shown, pager] = paged(explanation.unexplained, request);
  const opening = [block.heading("Unexplained", count(explanation.unexplained.length, "run"))];
  return [
    view([...opening, ...unexplainedRemarks(explanation)], request),
    actions(UNEXPLAINED, request),
    view(block.all(unexplainedTable(shown)), request),
    pager,
  ];
}

async function causeRuns(request: PageRequest, name: string): Promise<Content> {
  const cause = await causeNamed(request, name);
  const [shown, pager] = paged(cause.runs, request);
  return [
    view([block.callout("bad", wordsOf(cause, cause.name)), ...causeFacts(cause)], request),
    actions(name, request, await reviewed(cause, request), true),
    view([memberTable(cause, shown)], request),
    pager,
  ];
}

export async function causePage(request: PageRequest, name: string): Promise<Page> {
  const content = await request.part(() =>
    name === UNEXPLAINED ? unexplainedRuns(request) : causeRuns(request, name)
  );
  return { title: `Cause ${name}`, section: "Causes", isList: true, keys: { v: "review" }, content };
}
