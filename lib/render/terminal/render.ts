import { styleText } from "node:util";
import type { Block, EditBlock, TreeNode } from "../blocks.ts";
import { diffTone, spansOf, type Text, type Tone, toned } from "../spans.ts";
import { passagesOf } from "../changed_lines.ts";
import { cleanText, withAliases } from "../clean.ts";
import { chartLines } from "./charts.ts";
import {
  beside,
  cut,
  hanging,
  type Line,
  lineOf,
  narrowed,
  padded,
  type Screen,
  spaces,
  tinted,
  widest,
  widthOf,
  wrapped,
} from "./line.ts";
import { tableLines } from "./table.ts";
import { alignedLines, transcriptLines } from "./transcript.ts";

const STYLES = {
  good: "green",
  warn: "yellow",
  bad: "red",
  accent: "magenta",
  muted: "dim",
  strong: "bold",
  code: "cyan",
} as const;
const LEAST_COLUMN = 36;

function paint(tone: Tone, text: string): string {
  return styleText(STYLES[tone], text, { validateStream: false });
}

function paragraph(text: Text, screen: Screen, tone?: Tone): Line[] {
  return wrapped(tinted(lineOf(text, screen), tone), screen.width);
}

function verbatim(text: string, screen: Screen, isDiff = false): Line[] {
  const lines = cleanText(text, screen).trimEnd().replaceAll("\t", "    ").split("\n");
  return lines.flatMap((line) =>
    wrapped([{ text: line, tone: isDiff ? diffTone(line) : undefined }], screen.width)
  );
}

function facts(items: [string, Text][], screen: Screen): Line[] {
  const labels = items.map(([label]) => tinted(lineOf(label, screen), "muted"));
  const width = Math.min(widest(labels), Math.floor(screen.width / 2) - 2);
  return items.flatMap(([, value], at) =>
    hanging(paragraph(value, narrowed(screen, width + 2)), [...padded(labels[at], width), spaces(2)])
  );
}

/** As many to a row as fit, with no figure split from its label. */
function figures(items: [string, Text][], screen: Screen): Line[] {
  const rows: Line[] = [];
  for (const [label, value] of items) {
    const item = [...lineOf(toned("muted", `${label} `), screen), ...tinted(lineOf(value, screen), "strong")];
    const row = rows.at(-1);
    if (row && widthOf(row) + 3 + widthOf(item) <= screen.width) row.push(spaces(3), ...item);
    else rows.push(cut(item, screen.width));
  }
  return rows;
}

function tree(nodes: TreeNode[], screen: Screen, isTop = true): Line[] {
  return nodes.flatMap(({ text, children = [] }, at) => {
    const inner = isTop ? screen : narrowed(screen, 3);
    const rows = [...paragraph(text, inner), ...tree(children, inner, false)];
    const [branch, trunk] = at === nodes.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    return isTop ? rows : hanging(rows, [toned("muted", branch)], [toned("muted", trunk)]);
  });
}

function sideBySide(columns: { title: Text; blocks: Block[] }[], screen: Screen): Line[] {
  const share = Math.floor((screen.width + 2) / columns.length) - 2;
  const fits = Number.isFinite(share) && share >= LEAST_COLUMN;
  const inner = fits ? { ...screen, width: share } : screen;
  const drawn = columns.map(({ title, blocks }) =>
    paragraph(title, inner, "strong").concat(linesOf(blocks, inner))
  );
  if (fits) return beside(drawn, drawn.map(() => share));
  return drawn.flatMap((rows, at) => at ? [[], ...rows] : rows);
}

function edit({ before, after }: EditBlock, screen: Screen): Line[] {
  const signed = passagesOf(cleanText(before, screen), cleanText(after, screen))
    .map(({ sign, text }) => text.replace(/^/gm, `${sign} `));
  return verbatim(signed.join("\n"), screen, true);
}

function blockLines(block: Block, screen: Screen): Line[] {
  const inset = narrowed(screen, 2);
  const barred = (rows: Line[], tone: Tone, bar: string) =>
    hanging(rows, [toned(tone, bar)], [toned(tone, bar)]);
  switch (block.type) {
    case "heading": {
      const note = tinted(lineOf(block.note ?? "", screen), "muted");
      return wrapped([...tinted(lineOf(block.text, screen), "strong"), spaces(2), ...note], screen.width);
    }
    case "text":
      return paragraph(block.text, screen);
    case "callout":
      if (block.only === "page") return [];
      return barred(paragraph(block.text, inset, "strong"), block.tone, "▌ ");
    case "figures":
      return figures(block.items, screen);
    case "facts":
      return facts(block.items, screen);
    case "list":
      return block.items.flatMap((item) => hanging(paragraph(item, inset), [toned("muted", "- ")]));
    case "quote":
      return screen.text === false ? [] : barred(verbatim(block.text, inset, block.diff), "muted", "│ ");
    case "edit":
      return screen.text === false ? [] : barred(edit(block, inset), "muted", "│ ");
    case "call": {
      const { title, input, result } = block;
      const answer: Block[] = result ? [{ type: "text", text: result.title }, ...result.blocks] : [];
      return linesOf([{ type: "text", text: title }, ...input, ...answer], screen);
    }
    case "code":
      return hanging(verbatim(block.text, inset), [spaces(2)]);
    case "next": {
      // The command is never wrapped, so that it can be copied.
      const label = lineOf(toned("muted", `${block.label}: `), screen);
      const command = lineOf(toned("code", `hindcast ${block.command}`), screen);
      return widthOf(label) + widthOf(command) <= screen.width ? [[...label, ...command]] : [label, command];
    }
    case "aliases":
      return [];
    case "tree":
      return tree(block.nodes, screen);
    case "fold":
      return block.open
        ? [...paragraph(block.summary, screen), ...hanging(linesOf(block.blocks, inset), [spaces(2)])]
        : paragraph([...spansOf(block.summary), ` (see ${block.hint ?? "--json"})`], screen, "muted");
    case "rule":
      return [[toned("muted", "─".repeat(Math.min(screen.width, 100)))]];
    case "columns":
      return sideBySide(block.columns, screen);
    case "transcript":
      return transcriptLines(block.entries, screen);
    case "aligned":
      return alignedLines(block, screen);
    case "table":
      return tableLines(block, screen);
    default:
      return chartLines(block, screen);
  }
}

/** Whether a block belongs so closely to the one before it that no blank line parts them. */
function follows(before: Block, block: Block): boolean {
  if (before.type === "heading") return block.type !== "heading";
  if (before.type === "text") return ["quote", "edit", "code", "list", "facts"].includes(block.type);
  if (before.type === "fold" && block.type === "fold") return !before.open;
  return before.type === block.type && ["next", "histogram"].includes(block.type);
}

function linesOf(blocks: Block[], screen: Screen): Line[] {
  const drawn = blocks.map((block) => ({ block, rows: blockLines(block, screen) })).filter(({ rows }) =>
    rows.length
  );
  return drawn.flatMap(({ block, rows }, at) =>
    at && !follows(drawn[at - 1].block, block) ? [[], ...rows] : rows
  );
}

function painted(line: Line): string {
  const merged: Line = [];
  for (const { text, tone } of line) {
    const last = merged.at(-1);
    if (last && last.tone === tone) last.text += text;
    else merged.push({ text, tone });
  }
  return merged.map(({ text, tone }) => tone && text.trim() ? paint(tone, text) : text).join("");
}

/** Blocks as text for a terminal, with no final newline. */
export function renderText(blocks: Block[], options: Screen & { colour?: boolean }): string {
  const write = options.colour ? painted : (line: Line) => line.map(({ text }) => text).join("");
  return linesOf(blocks, options.text === false ? withAliases(blocks, options) : options).map((line) =>
    write(line).trimEnd()
  ).join("\n");
}
