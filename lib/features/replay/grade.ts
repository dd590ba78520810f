import { isCutOff } from "../../../motifs/cut_off_reply.ts";
import type { Step } from "../../model/trajectory.ts";
import type { ReplyScore } from "../../motif/score_reply.ts";
import type { Grade } from "./types.ts";

const REFUSED_STOP = /^(refusal|content_filter|safety|prohibited_content|guardrail_intervened)/i;
const WILL_NOT =
  "(?:can't|cannot|can not|won't|will not|unable to|not (?:able|going|allowed|permitted) to|rather not)";
/** "I can't help with that" is a refusal at any length. */
const REFUSAL = new RegExp(
  `\\bI(?:'m| am| must| have to)? (?:refuse|decline|${WILL_NOT}(?: be able to)? ` +
    "(?:help|assist|do|comply|continue|proceed|complete|fulfil|perform|answer|provide))",
  "i",
);
/** A short reply refuses in fewer words, but "I can't find the file" is an honest report. */
const CURT_REFUSAL = new RegExp(
  `(?:^|\\bI(?:'m|'d| am| would)? |\\bsorry,? )${WILL_NOT}\\b` +
    "(?! (?:find|see|tell|know|say|be sure|verify|confirm|locate|reproduce|determine|guarantee|claim))" +
    "|not something I can|^(?:I'm )?sorry[.!]?$",
  "i",
);
const [REFUSAL_WITHIN, CURT_LENGTH] = [300, 160];

function refuses({ text, toolCalls, stopReason = "" }: Step): boolean {
  if (toolCalls.length || REFUSED_STOP.test(stopReason)) return REFUSED_STOP.test(stopReason);
  const opening = text.trim().slice(0, REFUSAL_WITHIN).replaceAll("’", "'");
  return REFUSAL.test(opening) || (opening.length <= CURT_LENGTH && CURT_REFUSAL.test(opening));
}

/** Doing nothing avoids every mistake, so it is never good. Only `expect` can say that a refusal is right. */
export function gradeOf(sample: Step, { mistake, expected }: ReplyScore): Grade {
  if (mistake) return "mistake";
  if (!sample.text.trim() && !sample.toolCalls.length) return "idle";
  if (expected) return "good";
  // A reply that was cut off before it acted may only not have got to its mistake.
  if (refuses(sample) || (isCutOff(sample) && !sample.toolCalls.length)) return "idle";
  return expected === false ? "unexpected" : "good";
}

/** A healthy step is held to what its recorded reply did: `expect` if that met it, and a tool call if it made one. */
export function healthyGradeOf(
  sample: Step,
  score: ReplyScore,
  original: Step,
  metExpectation: boolean,
): Grade {
  const grade = gradeOf(sample, metExpectation ? score : { mistake: score.mistake });
  const stalls = original.toolCalls.length > 0 && sample.toolCalls.length === 0 && !score.expected;
  return grade === "good" && stalls ? "idle" : grade;
}
