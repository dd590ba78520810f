import { diffWordsWithSpace } from "diff/lib/diff/word.js";
import { diffTone } from "../spans.ts";
import { type Passage, passagesOf } from "../changed_lines.ts";
import { type Content, h } from "./markup.ts";

/** Where more words than this differ, marking them would not help the eye. */
const MOST_CHANGED_WORDS = 60;
const TAGS = { "-": "del", "+": "ins", " ": "span" };

/** A patch, with its added and removed lines in colour. */
export function diffLines(text: string): Content {
  return text.split(/(?<=\n)/).map((line) =>
    diffTone(line) ? h(`span.hc-${diffTone(line)}.hc-changed`, line) : line
  );
}

/** A passage's lines, with the words marked that the passage beside it lacks. */
function markedLines({ sign, text }: Passage, other: Passage | undefined): Content[] {
  const [before, after] = sign === "-" ? [text, other?.text] : [other?.text, text];
  const words = before && after && diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGED_WORDS });
  if (!words) return text.split("\n");
  const lines: Content[][] = [[]];
  for (const { value, added, removed } of words) {
    if (sign === "-" ? added : removed) continue;
    for (const [at, part] of value.split("\n").entries()) {
      if (at) lines.push([]);
      lines.at(-1)!.push(part && (added || removed) ? h("b", part) : part);
    }
  }
  return lines;
}

/** Two clean texts as one diff. */
export function editLines(before: string, after: string): Content {
  const passages = passagesOf(before, after);
  return passages.map((passage, at) => {
    const { sign } = passage;
    const other = passages[sign === "-" ? at + 1 : at - 1];
    const lines = markedLines(passage, sign !== " " && other?.sign !== " " ? other : undefined);
    return h(TAGS[sign], lines.map((line) => [h("i", `${sign} `), line, "\n"]));
  });
}
