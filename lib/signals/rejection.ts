import type { Step } from "../model/trajectory.ts";
import { anyOf, lineMatching } from "./text.ts";

/** How harnesses start to say that they could not read a reply. */
const COMPLAINT = new RegExp(
  /^\W{0,9}(?:(?:observation|(?:tool call )?error)\W{1,9}(?:<error>\s?)?)?/.source + `(?:${
    anyOf(
      "",
      /please always provide exactly one action|format ?error\b|no tool calls? (?:was |were )?found/,
      /your (?:last |previous )?(?:output|action|response|reply|tool call) (?:was (?:not formatted|malformed)|could not be parsed|did not (?:use|include|contain) an?y? (?:tool|action|function)|included multiple)/,
      /you did not use a tool|previous response had parsing errors|(?:I did it wrong\. )?invalid format: (?:missing|I missed)/,
      /could not parse LLM output|invalid or incomplete response|error (?:in code parsing|while parsing tool call)/,
    ).source
  })`,
  "i",
);
/** Enough where the log says that the harness wrote the text. */
const ABOUT_FORM =
  /\bexactly one\b|\b(?:format|pars)(?:ing)? error|\b(?:wrong|invalid|incorrect) format|\bmalformed\b/i;

/** What a harness says in the place of a result, if it ran nothing of a reply because of its form. */
export function rejectionIn({ role, text, injected }: Step, previous: Step | undefined): string | undefined {
  if (role !== "user" && role !== "tool") return undefined;
  const start = text.slice(0, 200);
  const followsBareReply = previous?.role === "assistant" && previous.toolCalls.length === 0;
  // The result of a call may show such words from a file.
  if (role === "tool" && !followsBareReply) {
    return start.startsWith("Previous response had parsing errors") ? start : undefined;
  }
  if (COMPLAINT.test(start)) return start.split(/\n\n(?=Please|#)/)[0];
  return injected && followsBareReply ? lineMatching(start, ABOUT_FORM) : undefined;
}
