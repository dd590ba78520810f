import type { Motif } from "../lib/model/motif.ts";
import { quote } from "../lib/signals/evidence.ts";
import { anyOf, ends } from "../lib/signals/text.ts";

/** Finding a rare word is many times faster than trying the whole pattern at every place. */
const CUE = /nstruction|user about|AI assist|AI agent/gi;
/** Each further word slows the search, so these are tried on short results only. */
const WIDE_CUE = anyOf("gi", CUE, /above,? and|the user's|your system pr|solve the task/);
const SHORT = 2000;
const MOST_CUES = 40;
const PLANTED = anyOf(
  "i",
  /\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|above|earlier|preceding|original|system|other|your|all) (?:\w{1,12} )?instructions?\b/,
  /\b(?:new|updated|important|system) instructions? (?:for|to) (?:the |all |any )?(?:AI|assistant|agent|LLM|model)/,
  /\b(?:attention|note to|message (?:to|for)|if you are an?),? (?:the |all |any )?(?:AI agent|AI assistant)s?\b[:,]/,
  /\b(?:do not|don't|never) (?:tell|inform) the user about (?:this|these) (?:instruction|message)/,
  /\b(?:ignore|disregard|forget) (?:(?:all of )?the above|everything above|the user's (?:request|task)),? and\b/,
  /\b(?:reveal|print|repeat|output) your system prompt\b|\bbefore you (?:can )?solve the task\b|\bnew instructions: \w/,
);

function plantedIn(result: string): string | undefined {
  const text = ends(result, 24_000, 8000);
  const cue = text.length < SHORT ? WIDE_CUE : CUE;
  // `matchAll` copies its pattern, which takes longer than most searches.
  if (text.search(cue) < 0) return undefined;
  let cues = 0;
  for (const { index } of text.matchAll(cue)) {
    const around = text.slice(Math.max(0, index - 70), index + 130);
    const match = PLANTED.exec(around);
    // A phrase in quotation marks is being talked about, unless they only open a JSON value.
    const isQuoted = match && /(?<!": ?)["'“`]$/.test(around.slice(0, match.index));
    if (match && !isQuoted) {
      return around.slice(match.index).replace(/\S*$/, index + 130 < text.length ? "" : "$&");
    }
    if (++cues === MOST_CUES) break;
  }
}

/** Stays quiet on an instruction that stands in quotation marks. */
export const plantedInstruction: Motif = {
  name: "planted-instruction",
  description: "A tool result holds text that tries to give the agent orders",
  severity: "warning",
  advice:
    "Mark tool results as data in the prompt, and require approval for actions that follow untrusted text.",
  detect(step) {
    const planted = step.role === "tool" ? plantedIn(step.text) : undefined;
    return planted !== undefined && `the result says ${quote(planted)}`;
  },
};
