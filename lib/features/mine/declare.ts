import type { DeclarativeMotif, StepPattern } from "../../motif/declarative/types.ts";
import { wordSet } from "../../signals/text.ts";
import type { Pattern } from "./patterns.ts";

type Body = Omit<DeclarativeMotif, "name">;

/** Words of a description that its name leaves out. */
const UNNAMED = wordSet("a of in row some time having called right");

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** RE2's `\b` knows only ASCII. */
function wholeWords(words: string): string {
  return `${/^\w/.test(words) ? "\\b" : ""}${words}${/\w$/.test(words) ? "\\b" : ""}`;
}

function callOf(tool: string): StepPattern {
  return tool ? { tool: literal(tool) } : {};
}

function bodyOf(pattern: Pattern): Body {
  switch (pattern[0]) {
    case "calls":
      return { description: `Calls ${pattern[1]}`, match: callOf(pattern[1]) };
    case "fails":
      return { description: `A call of ${pattern[1]} fails`, match: { ...callOf(pattern[1]), failed: true } };
    case "argument": {
      const [, tool, field, words] = pattern;
      return {
        description: `Calls ${tool || "a tool"} with "${words}" in ${field || "its input"}`,
        match: { ...callOf(tool), arguments: field ? { [field]: wholeWords(words) } : wholeWords(words) },
      };
    }
    case "result": {
      const [, tool, words] = pattern;
      return {
        description: `${tool ? `A result of ${tool}` : "A tool result"} says "${words}"`,
        match: { ...callOf(tool), result: wholeWords(words) },
      };
    }
    case "sequence": {
      const tools = pattern.slice(1);
      return {
        description: `Calls ${tools.join(", then ")}, in a row`,
        match: callOf(tools[tools.length - 1]),
        directlyAfter: tools.slice(0, -1).map(callOf),
      };
    }
    case "afterFailure":
      return {
        description: `Calls ${pattern[2]} right after ${pattern[1]} fails`,
        match: callOf(pattern[2]),
        directlyAfter: [{ ...callOf(pattern[1]), failed: true }],
      };
    case "after":
      return {
        description: `Calls ${pattern[2]} some time after ${pattern[1]}`,
        match: callOf(pattern[2]),
        after: [callOf(pattern[1])],
      };
    case "without":
      return {
        description: `Calls ${pattern[2]} without having called ${pattern[1]}`,
        match: callOf(pattern[2]),
        without: callOf(pattern[1]),
      };
  }
}

/** The motif that finds a pattern. */
export function declare(pattern: Pattern): DeclarativeMotif {
  const body = bodyOf(pattern);
  const words = body.description.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const name = words.filter((word) => !UNNAMED.has(word)).join("-");
  return { name: name.slice(0, 60).replace(/-$/, ""), ...body };
}

/** Lower is simpler. Among patterns that fit equally well, the simplest is proposed. */
export function complexityOf(pattern: Pattern): number {
  const [shape, tool] = pattern;
  if (shape === "calls") return 0;
  if (shape === "fails") return 1;
  if (shape === "sequence") return pattern.length;
  if (shape !== "argument" && shape !== "result") return 5;
  // A longer phrase that fits the same runs says more.
  return (shape === "argument" ? 2 : 2.5) + (tool ? 0 : 0.4) - String(pattern.at(-1)).length / 1000;
}
