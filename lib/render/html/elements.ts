import type { Block, CallBlock, TableBlock, TreeNode } from "../blocks.ts";
import { spansOf, type Text } from "../spans.ts";
import { allowedSpans, cleanLine } from "../clean.ts";
import { shortNames } from "../short_names.ts";
import { type Content, h } from "./markup.ts";
import { code, edit, quote } from "./quote.ts";
import { inline, leftOut, longClass, LONGEST_NAME, type Sheet, some } from "./sheet.ts";
import { aligned, transcript } from "./transcript.ts";

/** A column with a longer cell than this may wrap. */
const LONGEST_UNBROKEN = 36;
/** A list of blocks is cut less readily than a list of rows: its last ones often say what was skipped. */
const BLOCKS_PER_ITEM = 4;

/** Whether `--no-text` leaves nothing of a text, so that its label or column would stand empty. */
function isWithheld(text: Text | undefined, sheet: Sheet): boolean {
  return sheet.text === false && allowedSpans(text ?? "", sheet).length === 0;
}

/** Shortens the names in texts that are read together, so that they stay unlike each other. */
function shortenNames(texts: Text[], sheet: Sheet): void {
  const names = texts.flatMap(spansOf).filter(({ name }) => name);
  sheet.names = shortNames(names.map(({ text }) => cleanLine(text, sheet)), LONGEST_NAME);
}

function table({ columns, rows }: TableBlock, sheet: Sheet): Content {
  const lengthOf = (text: Text = "") =>
    spansOf(text).reduce((sum, part) => sum + (part.name ? 0 : part.text.length), 0);
  const isProse = (at: number) =>
    rows.slice(0, sheet.items).some((row) => lengthOf(row[at]) > LONGEST_UNBROKEN);
  const classes = columns.map(({ align, fit }, at) => {
    if (fit === "cut") return "hc-cut";
    return `hc-${align ?? (isProse(at) ? "prose" : "keep")}${fit === "drop" ? ".hc-drop" : ""}`;
  });
  shortenNames(rows.slice(0, sheet.items).flat(), sheet);
  // On a phone, a row's long text goes under its other cells.
  const isOfRuns = sheet.names!.size > 0 && classes.some((name) => /prose|cut/.test(name));
  const stacks = isOfRuns || classes.indexOf("hc-prose") === columns.length - 1;
  // Without the style sheet, Jupyter would set prose against the right edge.
  const cell = (tag: string, name: string, text: Text = "") =>
    h(`${tag}.${name}`, { style: /prose|cut/.test(name) && "text-align:left" }, inline(text, sheet));
  const shown = [...columns.keys()].filter((at) => !rows.every((cells) => isWithheld(cells[at], sheet)));
  const row = (tag: string, cells: Text[]) => h("tr", shown.map((at) => cell(tag, classes[at], cells[at])));
  const titles = columns.map(({ title }) => title);
  const head = titles.some(Boolean) && h("thead", row("th", titles));
  const whole = (body: Content) => h(stacks ? "table.hc-stacks" : "table", head, h("tbody", body));
  return h(`div.hc-scroll${longClass(rows)}`, some(rows, sheet, (cells) => row("td", cells), whole));
}

function tree(nodes: TreeNode[], sheet: Sheet): Content {
  const item = ({ text, children = [] }: TreeNode) =>
    h("li", inline(text, sheet), children.length > 0 && tree(children, sheet));
  return some(nodes, sheet, item, (items) => h("ul.hc-tree", items));
}

function call({ title, input, result }: CallBlock, sheet: Sheet): Content {
  const asked = h("div.hc-stack", h("p", inline(title, sheet)), elements(input, sheet));
  if (!result) return h("div.hc-call", asked);
  const outer = sheet.step;
  if (outer !== undefined) sheet.step = result.step;
  const answer = [h("p", inline(result.title, sheet)), elements(result.blocks, sheet)];
  sheet.step = outer;
  return h("div.hc-call", asked, h("div.hc-stack", { id: sheet.anchor?.(result.step) }, answer));
}

function element(block: Block, sheet: Sheet): Content {
  const write = (text: Text) => inline(text, sheet);
  const pair = ([label, value]: [string, Text]) => [h("dt", write(label)), h("dd", write(value))];
  const column = ({ title, blocks }: { title: Text; blocks: Block[] }) =>
    h("div.hc-stack", h("p.hc-strong", write(title)), elements(blocks, sheet));
  switch (block.type) {
    case "heading":
      shortenNames([block.text], sheet);
      return h(
        "h2",
        { id: block.of && sheet.anchor?.(block.of) },
        h("span", write(block.text)),
        block.note && [" ", h("small", write(block.note))],
      );
    case "text":
      return h("p", write(block.text));
    case "callout":
      return block.only !== "terminal" && h(`p.hc-callout.hc-${block.tone}`, write(block.text));
    case "figures":
      return h("dl.hc-figures", block.items.map((item) => h("div", pair(item))));
    case "facts": {
      const items = block.items.filter(([, value]) => !isWithheld(value, sheet));
      return items.length > 0 && some(items, sheet, pair, (pairs) => h("dl.hc-facts", pairs));
    }
    case "list":
      return some(block.items, sheet, (item) => h("li", write(item)), (items) => h("ul", items));
    case "quote":
      return quote(block, sheet);
    case "edit":
      return edit(block, sheet);
    case "call":
      return call(block, sheet);
    case "code":
      return code(block.text, sheet);
    case "next":
    case "aliases":
      return false;
    case "rule":
      return h("hr");
    case "tree":
      return tree(block.nodes, sheet);
    case "fold": {
      const summary = h("summary", write(block.summary));
      return h("details", { open: block.open }, summary, h("div.hc-stack", elements(block.blocks, sheet)));
    }
    case "columns":
      return some(block.columns, sheet, column, (columns) => h("div.hc-columns", columns));
    case "transcript":
      return transcript(block.entries, sheet, (body) => elements(body, sheet));
    case "aligned":
      shortenNames(block.titles, sheet);
      return aligned(block, sheet, (body) => elements(body, sheet));
    case "table":
      return table(block, sheet);
    default: {
      const figure = sheet.figure(block);
      sheet.room -= figure.html.length;
      return figure;
    }
  }
}

export function elements(blocks: Block[], sheet: Sheet): Content {
  const most = sheet.items * BLOCKS_PER_ITEM;
  // Histograms in a row stand side by side.
  const groups: Block[][] = [];
  for (const block of blocks.slice(0, most)) {
    const last = groups.at(-1);
    if (block.type === "histogram" && last?.[0].type === "histogram") last.push(block);
    else groups.push([block]);
  }
  const drawn = groups.map((group) => {
    const content = group.map((block) => sheet.room >= 0 && element(block, sheet));
    return group.length > 1 ? h("div.hc-histograms", content) : content;
  });
  return [drawn, leftOut(blocks.length - most, "more part")];
}
