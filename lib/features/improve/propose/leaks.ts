// An edit that quotes one task's ids or answers would pass by giving the answer away, and help no other task.

import type { DeclarativeFix } from "../../../fix/types.ts";
import { isObject } from "../../../model/json.ts";
import { escapePattern } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { taskOf } from "../split.ts";

/** Words with a digit, addresses and paths. A bare number needs three digits, as rules count in small ones. */
const IDENTIFIER = /[\p{L}\p{N}]+(?:[-_./@:][\p{L}\p{N}]+)*/gu;
const isIdentifier = (word: string) => word.length >= 3 && /\d|@|\/.*\.|\.[a-z]{2,4}$/.test(word);
/** A reply or an argument up to this long is a value, and not prose. */
const LONGEST_VALUE = 60;
/** This many words in a row from a user are a quotation. */
const QUOTED_WORDS = 7;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value === "number") return [String(value)];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** A plain lower-case word, such as `refund`, is as likely to be part of a rule as a task's own. */
function isValue(text: string): boolean {
  return text.length >= 3 && text.length <= LONGEST_VALUE && !/^[a-z_]+$/.test(text) &&
    !/^(yes|done|okay|true|false)$/i.test(text);
}

function phrasesIn(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(QUOTED_WORDS - 1).map((_, at) => words.slice(at, at + QUOTED_WORDS).join(" "));
}

/** The values that a run gives as arguments or as its answer, and its task if that is too short for a quotation. */
function valuesOf({ steps, task = "", outcome }: Trajectory): string[] {
  const given = steps.flatMap(({ toolCalls }) => toolCalls.flatMap(({ input }) => stringsIn(input)));
  const answer = steps.findLast(({ role }) => role === "assistant")?.text.trim().replace(/[.!]$/, "") ?? "";
  const asked = /\S\s+\S+\s+\S/.test(task) ? [task.trim().replace(/[.!?]$/, "")] : [];
  // The names in an answer, leaving out the capital that starts a sentence, and words that the run has without one.
  const names = (answer.match(/(?<=[\p{Ll},:] )\p{Lu}\p{Ll}{2,}/gu) ?? []).filter((name) =>
    !steps.some(({ role, text }) => role === "assistant" && text.includes(` ${name.toLowerCase()} `))
  );
  // A check quotes the answer that it wanted, and the judge reads its reason.
  const wanted = (outcome?.reason ?? "").match(/(?<=(?<!\w)["'`])[^"'`\n]+(?=["'`](?!\w))/g) ?? [];
  return [...given, answer, ...names, ...asked, ...wanted].filter(isValue);
}

/** All that a fix adds to a request, and the text that triggers it. */
function textOf({ replace = [], appendSystem, editTools = [], hint, trigger }: DeclarativeFix): string {
  return stringsIn([replace.map((edit) => edit.new), appendSystem, editTools, hint, trigger?.text]).join(
    "\n",
  );
}

/**
 * Gives the first thing that a fix quotes from these runs, if it belongs to a task: that is, if `standing`, the
 * agent's prompt and tools, lacks it, and it is not found in most of several tasks.
 */
export function leakFinder(
  runs: Trajectory[],
  standing: string,
): (fix: DeclarativeFix) => string | undefined {
  const tasks = [...Map.groupBy(new Set(runs), taskOf).values()].map((own) => {
    const steps = own.flatMap(({ steps }) => steps).filter(({ role }) => role !== "system");
    const text = steps.flatMap((
      { text, toolCalls },
    ) => [text, ...stringsIn(toolCalls.map(({ input }) => input))]);
    return {
      text: [...text, ...own.map(({ outcome }) => outcome?.reason ?? "")].join("\n").toLowerCase(),
      values: own.flatMap(valuesOf),
      phrases: new Set(
        steps.filter(({ role, injected }) => role === "user" && !injected).flatMap(({ text }) =>
          phrasesIn(text)
        ),
      ),
    };
  });
  const holds = (text: string, part: string) =>
    new RegExp(`(?<![a-z\\d])${escapePattern(part)}(?![a-z\\d])`, "i").test(text);
  const isOfFewTasks = (found: number) => found === 1 || (found > 0 && 2 * found <= tasks.length);
  const known = new Set(phrasesIn(standing));
  return (fix) => {
    const added = textOf(fix);
    const identifiers = (added.match(IDENTIFIER) ?? []).filter(isIdentifier);
    const values = tasks.flatMap(({ values }) => values).filter((value) => holds(added, value));
    return [...identifiers, ...values].find((part) =>
      !holds(standing, part) && isOfFewTasks(tasks.filter(({ text }) => holds(text, part)).length)
    ) ?? phrasesIn(added).find((phrase) =>
      !known.has(phrase) && isOfFewTasks(
        tasks.filter(({ phrases }) => phrases.has(phrase)).length,
      )
    );
  };
}
