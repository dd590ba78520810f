import { DOMParser } from "linkedom/worker";
import { cleanLine, cleanText, type Privacy } from "../clean.ts";
import { type Content, h } from "./markup.ts";

/** A saved output may hold anything, so a page is rebuilt from these parts alone. */
const ELEMENTS = new Set(
  `a b blockquote br caption code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img li ol p pre samp
  small span strong sub summary sup table tbody td tfoot th thead tr ul svg g path rect circle ellipse line polygon polyline
  text title tspan`.split(/\s+/),
);
const ATTRIBUTES =
  /^(class|style|open|alt|role|aria-label|(col|row)span|viewbox|width|height|transform|d|points|[cdr]?[xy][12]?|r|text-anchor|(fill|stroke|font)[a-z-]*|opacity)$/i;
const TEXT_NODE = 3;

interface ParsedNode {
  nodeType: number;
  localName?: string;
  textContent: string;
  attributes?: Iterable<{ name: string; value: string }>;
  childNodes: ParsedNode[];
}

function isAllowed(tag: string, name: string, value: string): boolean {
  if (name === "href") return tag === "a" && /^(https?:\/\/|#)/.test(value);
  if (name === "src") return /^data:image\/(png|jpeg|gif|webp);base64,/.test(value);
  return ATTRIBUTES.test(name) && !/url\(|image|\\/i.test(value);
}

function rebuilt(node: ParsedNode, privacy: Privacy): Content {
  if (node.nodeType === TEXT_NODE) return cleanText(node.textContent, privacy);
  const tag = node.localName?.toLowerCase() ?? "";
  if (tag === "script" || tag === "style" || (tag === "samp" && privacy.text === false)) return false;
  const children = node.childNodes.map((child) => rebuilt(child, privacy));
  if (!ELEMENTS.has(tag)) return children;
  if (tag === "pre" && children.every((child) => child === false)) return false;
  const attributes = [...node.attributes ?? []].filter(({ name, value }) => isAllowed(tag, name, value))
    .map(({ name, value }) => [name, name === "src" ? value : cleanLine(value, privacy)]);
  return h(tag, Object.fromEntries(attributes), children);
}

/** HTML from elsewhere, with no script, no secret and nothing to fetch. */
export function sanitised(html: string, privacy: Privacy): Content {
  const document = new DOMParser().parseFromString(`<html><body>${html}</body></html>`, "text/html");
  return rebuilt(document.documentElement as unknown as ParsedNode, privacy);
}
