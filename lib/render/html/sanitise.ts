import { DOMParser } from "linkedom/worker";
import { cleanLine, cleanSpans, cleanText, type Privacy } from "../clean.ts";
import { type Attributes, type Content, h } from "./markup.ts";

/** A saved output may hold anything, so a page is rebuilt from these parts alone. */
const ELEMENTS = new Set(
  `a b blockquote br caption code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark
  ol p pre s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul
  svg g path rect circle ellipse line polygon polyline text title tspan textpath defs clippath marker mask pattern symbol
  use image lineargradient radialgradient stop
  math semantics mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd
  mstyle mpadded mphantom menclose`.split(/\s+/),
);
const DROPPED = new Set(["script", "style", "annotation"]);
const ATTRIBUTES = new RegExp(
  `^(${
    `class style open alt title role aria-label (col|row)span start align viewbox width height transform d points
    [cdfr]?[xy][12]? r text-anchor (fill|stroke|font|stop|clip|marker|pattern|gradient|mask)[a-z-]* opacity offset orient
    ref[xy] paint-order dominant-baseline preserveaspectratio startoffset shape-rendering
    display(style)? mathvariant stretchy fence separator accent(under)? linethickness scriptlevel [lr]space notation
    (column|row)(align|spacing)`.split(/\s+/).join("|")
  })$`,
);
const LOCAL_REFERENCE = /url\((["']?)#([\w-]+)\1\)/g;
const PICTURE = /^data:image\/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=\s]*$/;
const TEXT_NODE = 3;

interface ParsedNode {
  nodeType: number;
  localName?: string;
  textContent: string;
  attributes?: Iterable<{ name: string; value: string }>;
  childNodes: ParsedNode[];
}

export interface SanitiseOptions extends Privacy {
  /** Starts every id, and every reference to one, so that the parts of a page do not meet. */
  prefix: string;
  /** The data address of an image that is named by its file. */
  image?(name: string): string | undefined;
}

/** An attribute as it may stand in the page, if it may. */
function allowed(tag: string, name: string, value: string, options: SanitiseOptions): [string, string][] {
  const clean = cleanLine(value, options);
  if (name === "id" || (name === "name" && tag === "a")) return [["id", options.prefix + clean]];
  if (/^(xlink:|data-)?href$/.test(name)) {
    if (value.startsWith("#")) return [["href", `#${options.prefix}${clean.slice(1)}`]];
    const isSafe = tag === "a"
      ? /^(https?:\/\/|mailto:)/.test(value)
      : tag === "image" && PICTURE.test(value);
    return isSafe ? [["href", tag === "a" ? clean : value]] : [];
  }
  if (!ATTRIBUTES.test(name) || /url\(|image-set|\\/i.test(clean.replace(LOCAL_REFERENCE, ""))) return [];
  return [[name, clean.replace(LOCAL_REFERENCE, `url(#${options.prefix}$2)`)]];
}

/** A picture from elsewhere would be a request, so it becomes a link. */
function picture(
  { src = "", alt = "" }: Record<string, string>,
  attributes: Attributes,
  options: SanitiseOptions,
): Content {
  const name = cleanLine(alt, options) || "image";
  if (options.text === false) return h("small", "[an image was left out]");
  if (/^https?:\/\//.test(src)) return h("a", { href: cleanLine(src, options) }, `[${name}]`);
  const data = options.image?.(src) ?? src;
  return PICTURE.test(data) ? h("img", { ...attributes, src: data }) : h("small", `[${name}: not found]`);
}

function rebuilt(node: ParsedNode, options: SanitiseOptions): Content {
  if (node.nodeType === TEXT_NODE) return cleanText(node.textContent, options);
  const tag = node.localName?.toLowerCase() ?? "";
  const given = Object.fromEntries(
    [...node.attributes ?? []].map(({ name, value }) => [name.toLowerCase(), value]),
  );
  // A page has styles, so it needs no picture of a chart.
  if (DROPPED.has(tag) || given.class === "hc-picture") return false;
  if (tag === "input" && given.type === "checkbox") {
    return h("input", { type: "checkbox", disabled: true, checked: "checked" in given });
  }
  if (options.text === false && "data-quoted" in given) return h("p", h("small", "A chart was left out."));
  if (options.text === false && tag === "samp") {
    return cleanSpans({ text: node.textContent, quoted: true, alias: given["data-alias"] }, options)[0]
      ?.text ?? false;
  }
  const attributes = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => allowed(tag, name, value, options)),
  );
  if (tag === "img") return picture(given, attributes, options);
  const children = node.childNodes.map((child) => rebuilt(child, options));
  if (!ELEMENTS.has(tag)) return children;
  return tag === "pre" && children.every((child) => child === false) ? false : h(tag, attributes, children);
}

/** The DOM's own `Element` is not among the types that a user's script is checked with. */
interface ParsedElement {
  localName: string;
  textContent: string;
  children: Iterable<ParsedElement>;
  previousElementSibling: ParsedElement | null;
  querySelectorAll(selectors: string): Iterable<ParsedElement>;
  remove(): void;
}

/** Whether it holds nothing but a run's text, with no alias to stand in for that. */
function isAllQuoted(element: ParsedElement): boolean {
  const quotes = [...element.querySelectorAll("samp:not([data-alias])")];
  return quotes.map(({ textContent }) => textContent).join("").trim() === element.textContent.trim();
}

/** Removes the facts and columns that would stand empty without the runs' text. */
function dropEmptied(root: ParsedElement): void {
  for (const value of root.querySelectorAll(".hc-facts > dd")) {
    if (!isAllQuoted(value)) continue;
    value.previousElementSibling?.remove();
    value.remove();
  }
  for (const table of root.querySelectorAll(".hc-scroll > table")) {
    const cells = [...table.querySelectorAll("tr")].flatMap((row) => [...[...row.children].entries()]);
    for (const column of Map.groupBy(cells, ([at]) => at).values()) {
      if (!column.every(([, cell]) => cell.localName === "th" || isAllQuoted(cell))) continue;
      for (const [, cell] of column) cell.remove();
    }
  }
}

/** HTML from elsewhere, with no script, no secret and nothing to fetch. */
export function sanitised(html: string, options: SanitiseOptions): Content {
  const document = new DOMParser().parseFromString(`<html><body>${html}</body></html>`, "text/html");
  if (options.text === false) dropEmptied(document.documentElement as unknown as ParsedElement);
  return rebuilt(document.documentElement as unknown as ParsedNode, options);
}
