// The strings of a Python file. TOML writes its strings nearly alike.

import {
  BACKSLASHED,
  backslashed,
  HOLE,
  joinBy,
  type Literal,
  readBackslashed,
  withLineBreaks,
} from "./literal.ts";

const OPENING = /#.*|(?:\b([rRbBuUfFtT]{1,2}))?("""|'''|"|')/g;
const FIELD = String.raw`\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}`;

function readEscape(escape: string): string {
  if (escape === "{{" || escape === "}}") return escape[0];
  if (escape.startsWith("{")) return HOLE;
  // Python keeps the backslash of an escape that it does not know.
  return /^\\[\\'"\r\nnrtbfv0uUx]/.test(escape) ? readBackslashed(escape) : escape;
}

function endOf(source: string, start: number, quote: string, hasEscapes: boolean): number {
  let at = start;
  while (at < source.length && !source.startsWith(quote, at) && (quote.length > 1 || source[at] !== "\n")) {
    at += hasEscapes && source[at] === "\\" ? (source.startsWith("\r\n", at + 1) ? 3 : 2) : 1;
  }
  return Math.min(at, source.length);
}

function writer(quote: string, isRaw: boolean, isFormatted: boolean): Literal["write"] {
  return (given, lineBreak) => {
    const text = isFormatted ? given.replace(/[{}]/g, "$&$&") : given;
    const isLong = quote.length > 1;
    // In a long string a quote needs its backslash only beside another, or where the closing ones may follow.
    const risky = new RegExp(isLong ? `${quote[0]}(?=${quote[0]}|$)|^${quote[0]}` : quote, "g");
    if (isRaw && (text.match(risky) || /\r|\\$/.test(text) || (!isLong && text.includes("\n")))) {
      return undefined;
    }
    const escaped = isRaw ? text : backslashed(text, "\0").replace(risky, "\\$&");
    return isLong ? withLineBreaks(escaped, lineBreak) : escaped.replaceAll("\n", "\\n");
  };
}

export function pythonLiterals(source: string, isToml = false): Literal[] {
  const literals: Literal[] = [];
  const opening = new RegExp(OPENING);
  let previousEnd = 0;
  for (let found; (found = opening.exec(source));) {
    const [whole, prefix = "", quote] = found;
    if (!quote) continue;
    const [isRaw, isFormatted] = [isToml ? quote[0] === "'" : /r/i.test(prefix), /[ft]/i.test(prefix)];
    const start = found.index + whole.length;
    const end = endOf(source, start, quote, !(isToml && isRaw));
    const pattern = [!isRaw && BACKSLASHED, isFormatted && FIELD].filter(Boolean).join("|");
    literals.push({
      start,
      end,
      style: whole.toLowerCase(),
      follows: joinBy(source.slice(previousEnd, found.index)),
      escapes: pattern ? { pattern, read: readEscape } : undefined,
      write: writer(quote, isRaw, isFormatted),
    });
    opening.lastIndex = previousEnd = end + quote.length;
  }
  return literals;
}
