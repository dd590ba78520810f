import { highlighter } from "./grammars.js";
import { type Content, Markup } from "./markup.ts";

const OTHER_NAMES = new Map([["c", "cpp"], ["shell", "bash"], ["console", "bash"], ["jsonl", "json"]]);

/** Grammars can take the square of a text's length, or of a word's. */
const LONGEST_TEXT = 60_000;
const LONG_WORD = /[\w$.-]{400}|\s{400}/;
/** The characters that one page highlights, which takes about a second. */
const ALLOWANCE = 600_000;

/** Marks the parts of clean text as code. What has no known language, or is past the allowance, stays plain. */
export function newHighlighter(): (text: string, syntax: string | undefined) => Content {
  const done = new Map<string, Content>();
  let left = ALLOWANCE;
  return (text, syntax = "") => {
    const language = OTHER_NAMES.get(syntax) ?? syntax;
    if (!/^[a-z+]+$/.test(language) || language in {} || !highlighter.getLanguage(language)) return text;
    if (text.length > LONGEST_TEXT) return text;
    return done.getOrInsertComputed(`${language} ${text}`, () => {
      if (text.length > left || LONG_WORD.test(text)) return text;
      left -= text.length;
      const { value } = highlighter.highlight(text, { language, ignoreIllegals: true });
      // Punctuation has no colour, and its tags would double the size of JSON.
      return new Markup(value.replace(/<span class="hljs-punctuation">([^<]*)<\/span>/g, "$1"));
    });
  };
}
