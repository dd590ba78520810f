// Digests by which an edit of a system prompt is noticed, though none of its text is kept.

import { digestOf } from "../../model/digest.ts";

/** Dates, counts and ids differ from run to run, though nobody has edited the prompt. */
const VARYING =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d(?:[T ][\d:.]{5,15})?|\d\d?:\d\d(?::\d\d)?|\d{5,}/g;
const SENTENCE_END = /\n|(?<=[.!?]) |(?<=[。！？])/;
const SENTENCE_DIGITS = 4;
/** A longer prompt keeps its lowest digests, which are the same sample of it in every run. */
const MOST_SENTENCES = 256;

export interface PromptDigests {
  whole: string;
  /** Those of its sentences, joined. They show an edit of a prompt that also holds each user's details. */
  sentences: string;
}

let latest: { text: string; digests: PromptDigests } | undefined;

export function promptDigests(prompt: string): PromptDigests {
  const text = prompt.replace(VARYING, "");
  if (text !== latest?.text) {
    const all = new Set(
      text.split(SENTENCE_END).map((sentence) => digestOf(sentence.trim(), SENTENCE_DIGITS)),
    );
    const sentences = [...all].sort().slice(0, MOST_SENTENCES).join("");
    latest = { text, digests: { whole: digestOf(text, 6), sentences } };
  }
  return latest.digests;
}

export function eachSentence(sentences = ""): string[] {
  return sentences.match(new RegExp(`.{${SENTENCE_DIGITS}}`, "g")) ?? [];
}
