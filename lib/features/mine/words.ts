import { wordSet } from "../../signals/text.ts";

const WORD = /[\p{L}\p{N}_-]+/gu;

const FILLER = wordSet(`
  an and are as at be been but by can for from had has have if in is it its of on or that the their this to was we
  were will with you your`);

/** Words, and pairs of them. Ids, hashes and keys are left out: they say which task, not which mistake. */
export function wordsOf(text: string): string[] {
  const found = [];
  let [previous, previousEnd] = ["", -1];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length < 2 || word.length > 32 || /(?:\d\D*){5}|^[\d-]{1,2}$/.test(word)) continue;
    if (FILLER.has(word.toLowerCase())) continue;
    found.push(word);
    if (index === previousEnd + 1 && text[previousEnd] === " ") found.push(`${previous} ${word}`);
    [previous, previousEnd] = [word, index + word.length];
  }
  return found;
}
