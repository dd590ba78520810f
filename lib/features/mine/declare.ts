import { escapePattern } from "../../model/text.ts";
import type { Circumstances, DeclarativeMotif, StepPattern } from "../../motif/declarative/types.ts";
import { wordSet } from "../../signals/text.ts";
import type { Pattern } from "./pattern.ts";

type Body = Omit<DeclarativeMotif, "name">;

/** Words of a description that its name leaves out. */
const UNNAMED = wordSet("a of in row some time having called right the that it its");

const SOURCES = {
  user: "it was told and never looked up",
  result: "it took from a result",
  nowhere: "no one gave it",
};

/** RE2's `\b` knows only ASCII. */
function wholeWords(words: string): string {
  return `${/^\w/.test(words) ? "\\b" : ""}${words}${/\w$/.test(words) ? "\\b" : ""}`;
}

function callOf(tool: string): StepPattern {
  return tool ? { tool: escapePattern(tool) } : {};
}

function callWhen(tool: string, circumstance: string, when: Circumstances): Body {
  return { description: `Calls ${tool} ${circumstance}`, match: callOf(tool), when };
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
    case "never":
      return {
        description: pattern[1] ? `Never calls ${pattern[1]}` : "Calls no tool",
        never: { tool: ".+", ...callOf(pattern[1]) },
      };
    case "unfollowed":
      return {
        description: `Never calls ${pattern[2]} after ${pattern[1]}`,
        after: [callOf(pattern[1])],
        never: callOf(pattern[2]),
      };
    case "unconfirmed":
      return callWhen(pattern[1], "without the user's yes", { confirmed: false });
    case "userSaid":
      return callWhen(pattern[1], `after the user says "${pattern[2]}"`, {
        userSaid: wholeWords(pattern[2]),
      });
    case "source": {
      const [, tool, argument, source] = pattern;
      return callWhen(tool, `with a value of ${argument} that ${SOURCES[source]}`, {
        source: { [argument]: source },
      });
    }
    case "record":
      return callWhen(pattern[1], `when ${pattern[2]} is ${pattern[3]}`, {
        record: { [pattern[2]]: pattern[3] },
      });
    case "above":
    case "below": {
      const [side, tool, field, value] = pattern;
      const bound = Number.isNaN(Number(value)) ? value : Number(value);
      return callWhen(tool, `when ${field} is ${side} ${value}`, { record: { [field]: { [side]: bound } } });
    }
    case "differs":
    case "exceeds": {
      const [test, tool, argument, field] = pattern;
      const relation = test === "differs" ? "is not" : "is more than";
      return callWhen(tool, `when its ${argument} ${relation} the ${field} that it read`, {
        [test]: { [argument]: field },
      });
    }
  }
}

/** A motif's name, made from its description. */
export function nameFrom(description: string): string {
  const words = description.toLowerCase().replaceAll("'", "").match(/[a-z\d]+/g) ?? [];
  return words.filter((word) => !UNNAMED.has(word)).join("-").slice(0, 60).replace(/-$/, "");
}

/** The motif that finds a pattern. */
export function declare(pattern: Pattern): DeclarativeMotif {
  const body = bodyOf(pattern);
  return { name: nameFrom(body.description), ...body };
}

/** Lower is simpler. Among patterns that fit equally well, the simplest is proposed. */
export function complexityOf(pattern: Pattern): number {
  const [shape, tool] = pattern;
  if (shape === "calls") return 0;
  if (shape === "fails") return 1;
  if (shape === "sequence") return pattern.length;
  // These show only at a run's end, and the last fires on runs that have no need of the tool.
  if (shape === "unfollowed") return 6;
  if (shape === "never") return 7;
  if (shape !== "argument" && shape !== "result") return 5;
  // A longer phrase that fits the same runs says more.
  return (shape === "argument" ? 2 : 2.5) + (tool ? 0 : 0.4) - String(pattern.at(-1)).length / 1000;
}
