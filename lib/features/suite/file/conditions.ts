// A task's checks, with its own values filled in.

import { HindcastError, messageOf } from "../../../model/error.ts";
import { escapePattern } from "../../../model/text.ts";
import type { Command, Conditions } from "./schema.ts";

export type Condition =
  | { type: "run"; command: Command }
  | { type: "matches"; source: string; flags: string }
  | { type: Exclude<keyof Conditions, "run" | "matches">; text: string };

/** Those that cost nothing come first, so that a judge is asked only about a try that may still pass. */
const ORDER = [
  "run",
  "equals",
  "contains",
  "notContains",
  "matches",
  "called",
  "notCalled",
  "noMotif",
  "judge",
] as const;

const PLACEHOLDER = /\{\{\s*([\w -]+?)\s*\}\}/g;

/** `values` are the task's, by the names of their placeholders. `place` starts each error. */
export function conditionsOf(
  checks: Conditions[],
  values: Map<string, string | undefined>,
  place: () => string,
): Condition[] {
  const filled = (type: string, template: string, escape = (text: string) => text) =>
    template.replace(PLACEHOLDER, (_, name) => {
      const value = values.get(name);
      // An empty text is in every answer, so the check would pass whatever happened.
      if (value?.trim()) return escape(value);
      throw new HindcastError(
        `${place()}: its check "${type}" needs {{${name}}}, which this task does not have.`,
      );
    });
  const patternOf = (template: string): Condition => {
    const [, body = template, flags = ""] = /^\/(.+)\/([imsu]*)$/s.exec(template) ?? [];
    const source = filled("matches", body, escapePattern);
    try {
      new RegExp(source, flags);
    } catch (error) {
      throw new HindcastError(`${place()}: its check "matches": ${messageOf(error)}.`);
    }
    return { type: "matches", source, flags };
  };
  return ORDER.flatMap((type) =>
    checks.flatMap((check): Condition[] => {
      if (type === "run") return check.run ? [{ type, command: check.run }] : [];
      return (check[type] ?? []).map((text) =>
        type === "matches" ? patternOf(text) : { type, text: filled(type, text) }
      );
    })
  );
}
