import { searchRuns } from "../../../features/search/search.ts";
import { h } from "../../../render/html/markup.ts";
import { searchView } from "../../../features/search/view.ts";
import type { Page } from "../layout.ts";
import type { Visit } from "../visit.ts";

export async function searchPage(visit: Visit): Promise<Page> {
  const { source, options } = visit.library;
  const phrase = visit.param("text");
  const content = phrase
    ? visit.view(searchView(await searchRuns(source, phrase, options)))
    : h("p.dim", "Type what to look for in the box above.");
  return { title: "Search", wide: true, content };
}
