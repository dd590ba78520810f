import { diffArrays } from "diff";

/** Changes with no more than this many words between them are made as one. */
const WORDS_BETWEEN = 3;

/** One edit within a text. Each of its parts is whole words, with the white space that comes before each. */
export interface Hunk {
  leading: string;
  old: string;
  fresh: string;
  trailing: string;
}

const wordsOf = (text: string) => text.trim().match(/\s*\S+/g) ?? [];

export function hunksOf(before: string, after: string): Hunk[] {
  const words = wordsOf(before);
  const spans: { from: number; to: number; fresh: string }[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(words, wordsOf(after))) {
    if (added || removed) {
      const last = spans.at(-1);
      const span = last && at - last.to <= WORDS_BETWEEN ? last : { from: at, to: at, fresh: "" };
      if (span !== last) spans.push(span);
      span.fresh += words.slice(span.to, at).join("") + (added ? value.join("") : "");
      span.to = at + (removed ? value.length : 0);
    }
    if (!added) at += value.length;
  }
  return spans.map(({ from, to, fresh }) => ({
    leading: words.slice(0, from).join(""),
    old: words.slice(from, to).join(""),
    fresh,
    trailing: words.slice(to).join(""),
  }));
}
