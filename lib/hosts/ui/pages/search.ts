import { matchTable } from "../../../features/search/view.ts";
import { count, groupDigits } from "../../../model/text.ts";
import type { StepLink } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { PAGE_SIZE, paged, pageNumber } from "../controls.ts";
import { addressWith, stepPath } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

/** Matches are fetched this many at a time, and ever more as the reader pages on. */
const [AMONG_FEW_RUNS, AMONG_MANY_RUNS] = [50_000, 5000];

async function matchList(phrase: string, request: PageRequest): Promise<Content> {
  let top = request.runs.isLarge ? AMONG_MANY_RUNS : AMONG_FEW_RUNS;
  while (top <= pageNumber(request) * PAGE_SIZE) top *= 4;
  const { matches, more, skipped } = await request.ask("search", phrase, top);
  const [shown, pager] = paged(matches, request, { isPartial: more });
  const amount = more
    ? `More than ${groupDigits(top)} steps match`
    : count(matches.length, "step matches", "steps match");
  const href = (link: StepLink) =>
    addressWith(stepPath(request.runs, link), { find: request.redact(phrase) });
  return [
    request.view(block.all(block.heading(amount), matchTable(shown)), { href }),
    pager,
    request.view(skippedBlocks(skipped)),
  ];
}

export async function searchPage(request: PageRequest): Promise<Page> {
  const phrase = request.param("text");
  const content = phrase
    ? await request.part(() => matchList(phrase, request))
    : h("p.dim", "Type what to look for in the box above.");
  return { title: "Search", wide: true, isList: true, content: h("div.matches", content) };
}
