import { type Content, h } from "../../render/html/markup.ts";
import { documentOf, styleOf } from "../../render/html/page.ts";
import type { PageRequest } from "./page_request.ts";
import { UI_STYLE } from "./style.ts";

const SECTIONS = [
  "Causes",
  "Runs",
  "Grid",
  "Trends",
  "Findings",
  "Motifs",
  "Sessions",
  "Diff",
  "Experiments",
  "SQL",
] as const;

const KEYS = { "j k": "down and up", "/": "search", "u": "back to the list" };

export interface Page {
  title: string;
  section?: typeof SECTIONS[number];
  wide?: boolean;
  /** Set if it lists runs or steps, so that `u` comes back to it. */
  isList?: boolean;
  /** The address to show for it, where that is not the one that was asked for. */
  address?: string;
  /** The keys that it has of its own, with their meanings. */
  keys?: Record<string, string>;
  content: Content;
}

function header({ section }: Page, request: PageRequest): Content {
  const links = SECTIONS.map((name) =>
    h("a", { href: `/${name.toLowerCase()}`, "aria-current": name === section && "page" }, name)
  );
  const search = h("input", {
    type: "search",
    name: "text",
    value: request.clean(request.param("text")),
    placeholder: "Search all text",
    "aria-label": "Search the text of all runs",
    "data-key": "/",
  });
  const progress = h("span.working", { hidden: !request.isBehind }, "Updating");
  return h("header", h("b", "Hindcast"), h("nav", links), progress, h("form", { action: "/search" }, search));
}

export function pageText(page: Page, request: PageRequest): string {
  const keys = Object.entries({ ...KEYS, ...page.keys })
    .map(([key, meaning]) => [h("span", h("kbd", key), ` ${meaning}`), " "]);
  const facts = {
    "data-state": request.state,
    "data-address": request.redact(page.address ?? request.changed({})),
    "data-list": page.isList,
    "aria-busy": request.isBehind && "true",
  };
  return documentOf(
    `${request.clean(page.title)} · Hindcast`,
    [styleOf(UI_STYLE), h("script", { type: "module", src: "/script.js" })],
    [
      header(page, request),
      h(page.wide ? "main.wide" : "main", facts, page.content),
      h("footer", keys),
      h("p", { id: "notice", role: "alert", hidden: true }),
    ],
  );
}
