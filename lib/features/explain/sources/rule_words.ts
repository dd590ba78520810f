// What a cause says of a rule, and of each run that breaks it.

import { plainValue, valueDigest } from "../../../motif/context/values.ts";
import { declare, nameFrom } from "../../mine/declare.ts";
import type { Pattern } from "../../mine/pattern.ts";
import type { Candidate } from "../candidate.ts";
import type { Observed } from "../observe.ts";
import type { Rule } from "./rule_search.ts";

/** A rule's name, with its tools and fields marked as code, and the instruction that would keep it. */
function wordsOf([shape, ...parts]: Pattern): { name: string; advice: string } {
  const holdsValue = ["source", "record", "above", "below"].includes(shape);
  const marked = parts.map((part, at) => !part || (holdsValue && at === 2) ? part : `\`${part}\``);
  const name = declare([shape, ...marked] as Pattern).description;
  const [first, second] = marked;
  const advice: Partial<Record<Pattern[0], string>> = {
    calls: `Before you call ${first}, check that the rules allow it, and check every argument.`,
    never: `Finish the task: call ${first || "the tools that it needs"} before you answer.`,
    without: `Call ${first} before ${second}.`,
    unfollowed: `After ${first}, always call ${second}.`,
    unconfirmed: `Say what you are about to do, and wait for the user's yes, before you call ${first}.`,
    source: `Look up the ${second} that you give ${first}, and never guess it.`,
  };
  return { name, advice: advice[shape] ?? `${name.replace("Calls", "Do not call")}.` };
}

export function describeRule(pattern: Pattern): ReturnType<Candidate["describe"]> {
  const words = wordsOf(pattern);
  if (pattern[0] === "calls") {
    const description =
      "Runs that make this call nearly always fail, whatever their task. That says where to look, and not what is wrong.";
    const motif = { ...declare(pattern), advice: words.advice };
    return { ...words, name: `Fails wherever it calls \`${pattern[1]}\``, description, motif };
  }
  const description = "Runs that do this nearly always fail, whatever their task.";
  const motif = {
    ...declare(pattern),
    description: words.name,
    severity: "error" as const,
    advice: words.advice,
  };
  if (pattern[0] === "record") {
    const [, tool, field, value] = pattern;
    motif.when = { record: { [field]: valueDigest(plainValue(value)) } };
    // A saved motif holds no value of a run, but a flag tells nothing of one.
    if (!/^(?:true|false)$/.test(plainValue(value))) {
      motif.description = `Calls \`${tool}\` when \`${field}\` rules it out`;
      motif.name = nameFrom(motif.description);
      motif.advice =
        `Before you call \`${tool}\`, read \`${field}\` and check that the rules allow the call.`;
    }
  }
  return { ...words, description, motif };
}

/** Cites a passing run of the same task that keeps the rule, at its call of the tool that matters, if it makes one. */
export function ruleEvidence({ pattern, steps }: Rule, runs: readonly Observed[]): Candidate["evidence"] {
  const { name } = wordsOf(pattern);
  const why = `It ${name[0].toLowerCase()}${name.slice(1)}.`;
  const keepers = new Map(
    runs.filter((run) => run.passed && run.tasks.length && !steps.has(run)).map((run) => [run.tasks[0], run]),
  );
  const tool = pattern[pattern[0] === "unfollowed" ? 2 : 1];
  return (run) => {
    const other = keepers.get(run.tasks[0]);
    const step = other?.tools[0]?.find(([name]) => name === tool)?.[3] ?? other?.lastReply;
    return other ? { why, passing: { ...other.citation, step: step! } } : { why };
  };
}
