// The scalars of a YAML file.

import { EVENT_ID, parseEvents, SCALAR_STYLE, type ScalarEvent, YAMLException } from "js-yaml";
import { BACKSLASHED, backslashed, type Literal, readBackslashed, withLineBreaks } from "./literal.ts";

const doubleQuoted = (text: string) => backslashed(text, '"').replaceAll("\n", "\\n");

/** Outside a literal block one line break reads as a space, and each further one as a line break. */
const unfolded = (source: string) =>
  source.replace(/[ \t]*\r?\n\s*/g, (gap) => gap.replace(/[^\n]/g, "").slice(1) || " ");

function literalOf({ valueStart: start, valueEnd: end, style, indent }: ScalarEvent): Literal {
  const place = { start, end, style: String(style) };
  if (style === SCALAR_STYLE.DOUBLE_QUOTED) {
    return { ...place, escapes: { pattern: BACKSLASHED, read: readBackslashed }, write: doubleQuoted };
  }
  if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
    const write: Literal["write"] = (text, lineBreak) => {
      const lines = style === SCALAR_STYLE.FOLDED_BLOCK ? text.replace(/\n+/g, "$&\n") : text;
      return withLineBreaks(lines, lineBreak.replace(/[ \t]+$/, "") + " ".repeat(indent));
    };
    return { ...place, write };
  }
  const quote = style === SCALAR_STYLE.SINGLE_QUOTED ? 1 : 0;
  const read = (source: string) => unfolded(quote ? source.replaceAll("''", "'") : source);
  return {
    ...place,
    escapes: quote ? { pattern: "''", read: () => "'" } : undefined,
    write: (text) => /^[\p{L}\p{N} .]*$/u.test(text) ? text : undefined,
    rewrite: (before, text, after) => ({
      start: start - quote,
      end: end + quote,
      text: `"${doubleQuoted(read(before) + text + read(after))}"`,
    }),
  };
}

export function yamlLiterals(source: string): Literal[] {
  try {
    const scalars = parseEvents(source, {}).filter((event) => event.type === EVENT_ID.SCALAR);
    return scalars.filter(({ valueStart }) => valueStart >= 0).map(literalOf);
  } catch (error) {
    // A template of YAML, which no YAML parser reads either.
    if (error instanceof YAMLException) return [];
    throw error;
  }
}
