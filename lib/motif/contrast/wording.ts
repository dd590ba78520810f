import type { Difference } from "../declarative/types.ts";
import type { Kind } from "./differences.ts";

interface Words {
  /** The mistake, as what the agent does. */
  name: string;
  /** What passing runs do instead. */
  passing: string;
  advice: string;
}

const ANY_TOOL = "a tool";

/** `tool` and `argument` come as they are to be read, or as `a tool` and `argument`. */
const WORDS: Record<Difference, (tool: string, argument: string) => Words> = {
  "no-call": () => ({
    name: "Answers without using any tool",
    passing: "use tools",
    advice: "Use the tools to do what is asked. Look up what you need before you ask the user for it.",
  }),
  "extra-call": (tool) => ({
    name: `Calls ${tool} when it should not`,
    passing: "never call it",
    advice: `Call ${tool} only when the user asked for that and the rules allow it.`,
  }),
  "missing-call": (tool) => ({
    name: tool === ANY_TOOL ? "Stops without a call that the task needs" : `Stops without calling ${tool}`,
    passing: "all call it",
    advice: `Finish the task: where it needs ${tool}, call it before you answer.`,
  }),
  "skipped-lookup": (tool) => ({
    name: `Skips the look-up with ${tool}`,
    passing: "all look first",
    advice: `Get the facts with ${tool} before you act or answer.`,
  }),
  "wrong-lookup": (tool, argument) => ({
    name: `Looks up the wrong ${argument} with ${tool}`,
    passing: "all look up another value",
    advice: `Check the ${argument} that you give ${tool}, and look up every one that the task needs.`,
  }),
  "unconfirmed": (tool) => ({
    name: `Calls ${tool} without the user's yes`,
    passing: "all wait for a yes",
    advice: `Say what you are about to do, and wait for the user's yes, before you call ${tool}.`,
  }),
  "skipped-question": (tool) => ({
    name: `Calls ${tool} without asking first`,
    passing: "all ask the user more before it",
    advice: `Ask the user for what you do not know before you call ${tool}.`,
  }),
  "wrong-argument": (tool, argument) => ({
    name: `Passes the wrong ${argument} to ${tool}`,
    passing: "pass another value",
    advice:
      `Before you call ${tool}, check its ${argument} against what the user said and what the tools returned.`,
  }),
  "missing-argument": (tool, argument) => ({
    name: `Gives no ${argument} to ${tool}`,
    passing: "all give one",
    advice: `Always give ${tool} its ${argument}.`,
  }),
  "repeated-call": (tool) => ({
    name: `Calls ${tool} too many times`,
    passing: "call it less often",
    advice: `Call ${tool} once for each change that was asked for, and never again once it has gone through.`,
  }),
  "wrong-figure": () => ({
    name: "Gives a wrong figure in its answer, or leaves one out",
    passing: "all give a figure that this answer lacks",
    advice:
      "State every figure that was asked for. Copy it from the tools' results, and check any arithmetic.",
  }),
};

/** With several `tools`, the words are about any one of them. */
export function wordsFor({ difference, tool, argument }: Kind, tools = tool ? [tool] : []): Words {
  const named = tools.map((each) => `\`${each}\``).join(" or ");
  return WORDS[difference](named || ANY_TOOL, argument ? `\`${argument}\`` : "argument");
}
