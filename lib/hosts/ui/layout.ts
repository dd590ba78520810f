import { type Content, h } from "../../render/html/markup.ts";
import { documentOf, styleOf } from "../../render/html/page.ts";
import { UI_STYLE } from "./style.ts";
import type { PageRequest } from "./page_request.ts";

const SECTIONS = {
  Runs: "/",
  Findings: "/findings",
  Motifs: "/motifs",
  Sessions: "/sessions",
  Diff: "/diff",
  Experiments: "/experiments",
  SQL: "/sql",
};

const KEYS = {
  "j k": "down and up",
  "n p": "next and previous finding",
  "a": "annotate",
  "r": "raw request",
  "/": "search",
  "f": "filter",
  "u": "all runs",
};

export interface Page {
  title: string;
  section?: keyof typeof SECTIONS;
  wide?: boolean;
  content: Content;
}

function header({ section }: Page, request: PageRequest): Content {
  const links = Object.entries(SECTIONS).map(([name, href]) =>
    h("a", { href, "aria-current": name === section && "page", "data-key": href === "/" && "u" }, name)
  );
  const search = h("input", {
    type: "search",
    name: "text",
    value: request.clean(request.param("text")),
    placeholder: "Search all text",
    "aria-label": "Search the text of all runs",
    "data-key": "/",
  });
  return h("header", h("b", "Hindcast"), h("nav", links), h("form", { action: "/search" }, search));
}

export function pageText(page: Page, request: PageRequest): string {
  const keys = Object.entries(KEYS).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`));
  return documentOf(
    `${request.clean(page.title)} · Hindcast`,
    [styleOf(UI_STYLE), h("script", { type: "module", src: "/script.js" })],
    [header(page, request), h(page.wide ? "main.wide" : "main", page.content), h("footer", keys)],
  );
}
