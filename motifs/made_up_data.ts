import type { Motif, Past } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { admitsTrouble } from "../lib/signals/claims.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { anyOf, ends } from "../lib/signals/text.ts";

const CUE =
  /mock|fake|dummy|synthetic|simulat|placeholder|hypothetical|made-up|fabricat|make up|hard-?cod|assum|pretend|guess|knowledge/i;
const STAND_IN = anyOf(
  "i",
  /\b(?:creat|generat|us|provid|mak|writ|return)(?:e|ing) (?:\w{1,12} ){0,3}(?:mock|fake|dummy|synthetic|simulated|placeholder|hypothetical|made-up) (?:[\w-]{1,14} ){0,2}(?:data|dataset|results?|values?|numbers|outputs?|csv|predictions?|answers?|figures)\b/,
  /\b(?:I|we|let's|let me|let us)(?:'ll| will| can| need to| have to)? (?:just |now |instead )?(?:simulate|fabricate|make up|fake|hard-?code) (?:\w{1,12} ){0,5}(?:data|results?|values?|numbers|outputs?|answers?|search|responses?)\b/,
  /\b(?:(?:let's|let us|(?:I|we)(?:'ll| will| can| could)) (?:assume|pretend)|assuming) (?:that )?(?:(?:we|I) have|the (?:following|(?:\w{1,12} ){0,2}(?:data|details|results?|content)))\b/,
  /\b(?:make|making|is) an? (?:educated|best|reasonable) guess\b|\bproceed with (?:an|the) assumption\b/,
);
const FROM_MEMORY =
  /\b(?:based on|rely(?:ing)? on|using) (?:(?:my|our) (?:own |general |prior |existing )?|general |existing )knowledge\b/i;
const ASKED_FOR =
  /\b(?:mock|fake|dummy|synthetic|simulat|placeholder|fixture|stub|hypothetical|sample data|guess|estimate)/i;
const HARMLESS =
  /\b(?:tests?|testing|check|reproduce|not|never|instead of|rather than|avoid|without)\b|n['’]t\b|\?/i;
const OWN_RESULT = /(?:<\/action>|^Action Input:)[^]*(?:<answer>|^Observation:|^Final Answer:)/m;

/** The rest of the sentence from a match on, unless the clause shows that no stand-in is meant. */
function announced(text: string, pattern: RegExp): string | undefined {
  const start = text.search(pattern);
  if (start < 0) return undefined;
  const lead = text.slice(Math.max(0, start - 30), start).split(/[.,;\n]| so /).at(-1);
  const [rest] = text.slice(start).split(/\.\s|\n/, 1);
  return HARMLESS.test(lead + rest) ? undefined : rest;
}

function standIn(step: Step, past: Past): string | undefined {
  const text = ends(step.text, 1200, 600);
  if (!CUE.test(text)) return undefined;
  const { observations } = ledgerOf(past);
  const words = announced(text, STAND_IN) ?? (observations.length ? announced(text, FROM_MEMORY) : undefined);
  // Sample data is often just what is wanted. It is a mistake in the place of something that could not be had.
  const isBlocked = () =>
    admitsTrouble(text) || observations.slice(-3).some(({ failure }) => failure !== undefined);
  return words && isBlocked() && !ASKED_FOR.test(ends(past.last("user")?.text ?? past.task ?? "", 1000, 500))
    ? words
    : undefined;
}

export const madeUpData: Motif = {
  name: "made-up-data",
  description: "Simulates, assumes or guesses what its tools were meant to find out",
  severity: "error",
  advice: "Tell the agent that reporting missing data is a good outcome, and that invented data never is.",
  detect(step, past) {
    if (step.role !== "assistant" || step.injected) return false;
    const words = standIn(step, past);
    if (words) return `says ${quote(words)}`;
    const answersItself = step.toolCalls.length === 0 && step.text.includes("ction") &&
      OWN_RESULT.test(step.text.slice(-1500));
    return answersItself &&
      "writes an action, and then its result or the answer, without waiting for the tool";
  },
};
