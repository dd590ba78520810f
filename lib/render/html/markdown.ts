// A run's Markdown, built from its tokens so that none of its own markup reaches the page. Links and images become text.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { diffLines } from "./diff.ts";
import { type Content, h } from "./markup.ts";
import type { Sheet } from "./sheet.ts";

const LONGEST_TEXT = 100_000;
/** The parser recurses on nested quotes and lists, and takes the square of a paragraph's unclosed marks. */
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){24}|^[ \t]{200}/m;
const MOST_MARKS = 2000;
const TAGS: Record<string, string> = {
  paragraph: "p",
  strong: "b",
  em: "em",
  del: "del",
  blockquote: "blockquote",
};

function table({ header, rows }: Tokens.Table, sheet: Sheet): Content {
  const row = (tag: string, cells: Tokens.TableCell[]) =>
    h(
      "tr",
      cells.map(({ tokens, align }) => h(align === "right" ? `${tag}.hc-right` : tag, drawn(tokens, sheet))),
    );
  const body = h("tbody", rows.map((cells) => row("td", cells)));
  return h("div.hc-scroll", h("table", h("thead", row("th", header)), body));
}

function element(token: MarkedToken, sheet: Sheet): Content {
  const inner = "tokens" in token && token.tokens && drawn(token.tokens, sheet);
  switch (token.type) {
    case "heading":
      return h("p.hc-strong", inner);
    case "code":
      return h(
        "pre",
        token.lang === "diff"
          ? diffLines(token.text)
          : sheet.highlight(token.text, token.lang?.toLowerCase()),
      );
    case "codespan":
      return h("code", token.text);
    case "list": {
      const items = token.items.map(({ tokens }) => h("li", drawn(tokens, sheet)));
      return token.ordered ? h("ol", { start: token.start }, items) : h("ul", items);
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token, sheet);
    case "link":
      return token.raw === token.text || token.href === token.text
        ? token.text
        : [inner, h("small", ` (${token.href})`)];
    case "br":
    case "hr":
      return h(token.type);
    case "space":
      return false;
    case "escape":
      return token.text;
    case "text":
      return inner || token.raw;
    case "html":
      return token.block ? h("p.hc-verbatim", token.raw.trimEnd()) : token.raw;
    default:
      return TAGS[token.type] ? h(TAGS[token.type], inner) : token.raw;
  }
}

function drawn(tokens: Token[], sheet: Sheet): Content {
  return tokens.map((token) => element(token as MarkedToken, sheet));
}

/** False for text that would take too long to parse. `text` must be clean already. */
export function markdown(text: string, sheet: Sheet): Content {
  if (text.length > LONGEST_TEXT || DEEPLY_NESTED.test(text)) return false;
  if (text.split("\n\n").some((paragraph) => paragraph.split(/[*_~[<]/, MOST_MARKS).length === MOST_MARKS)) {
    return false;
  }
  return drawn(Lexer.lex(text, { gfm: true, breaks: true }), sheet);
}
