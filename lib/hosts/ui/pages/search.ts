import { searchRuns } from "../../../features/search/search.ts";
import { h } from "../../../render/html/markup.ts";
import { searchView } from "../../../features/search/view.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

export async function searchPage(request: PageRequest): Promise<Page> {
  const { set: source, call: options } = request.runs;
  const phrase = request.param("text");
  const content = phrase
    ? request.view(searchView(await searchRuns(source, phrase, options)))
    : h("p.dim", "Type what to look for in the box above.");
  return { title: "Search", wide: true, content };
}
