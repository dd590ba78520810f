// The ways in which a run can differ from the passing runs of its task.

import type { Contrast, Difference } from "../declarative/types.ts";
import { type Aspect, type Conduct, type Fact, topicOf } from "./conduct.ts";

/** A difference of one tool or argument, whatever the task. */
export type Kind = Omit<Contrast, "tasks">;

type Rule =
  & {
    aspect: Aspect;
    /** Set if it compares only runs that call the tool, with the aspect that shows that they do. */
    among?: Aspect;
  }
  & (
    /** It is a fact that no passing run has. */
    | { isNew(value: string): boolean; dueAt?: never }
    /** It is the lack of a fact that they all have. It shows at the step that is returned, if any. */
    | { dueAt(conduct: Conduct, kind: Kind, lacked: string): number | undefined; isNew?: never }
  );

function firstCall({ facts }: Conduct, { tool }: Kind): number | undefined {
  return facts[topicOf("actions", tool)]?.[0][1];
}

/** Where two show at one step, the earlier here is the likelier cause. */
export const rules: Record<Difference, Rule> = {
  "no-call": { aspect: "tools", dueAt: ({ stop }) => stop },
  "extra-call": { aspect: "actions", isNew: (count) => count === "1" },
  "missing-call": { aspect: "actions", dueAt: ({ stop }) => stop },
  "skipped-lookup": {
    aspect: "lookups",
    dueAt: ({ firstChange, stop }, _, lacked) => lacked === "first" ? firstChange ?? stop : stop,
  },
  "wrong-lookup": {
    aspect: "queries",
    among: "lookups",
    dueAt: ({ facts }, { tool, argument }) =>
      (facts[topicOf("queries", tool, argument)] ?? facts[topicOf("lookups", tool)]).at(-1)![1],
  },
  "unconfirmed": { aspect: "consent", among: "actions", isNew: (consent) => consent === "no" },
  "skipped-question": { aspect: "turns", among: "actions", dueAt: firstCall },
  "wrong-argument": { aspect: "arguments", among: "actions", isNew: () => true },
  "missing-argument": {
    aspect: "arguments",
    among: "actions",
    dueAt: (conduct, kind) => topicFor(kind) in conduct.facts ? undefined : firstCall(conduct, kind),
  },
  "repeated-call": { aspect: "actions", among: "actions", isNew: (count) => count !== "1" },
  "wrong-figure": { aspect: "figures", dueAt: ({ answer, stop }) => answer ?? stop },
};

export const differences = Object.keys(rules) as Difference[];

export function topicFor({ difference, tool, argument }: Kind): string {
  return topicOf(rules[difference].aspect, tool, argument);
}

/** The topic that a run must have for the kind to apply to it, if any. */
export function preconditionOf({ difference, tool }: Kind): string | undefined {
  const { among } = rules[difference];
  return among && topicOf(among, tool);
}

/** What passing runs show: every value that they have, or for a lack, those that they all have. */
export type Expected = Pick<ReadonlySet<string>, "has" | "keys">;

export interface Deviation {
  step: number;
  /** The fact that is new, or the value that is lacking. */
  found?: Fact;
  lacked?: string;
}

/** The first place where a run differs in this way. */
export function deviationOf(conduct: Conduct, kind: Kind, expected: Expected): Deviation | undefined {
  const [{ isNew, dueAt }, precondition] = [rules[kind.difference], preconditionOf(kind)];
  if (precondition && !conduct.facts[precondition]) return undefined;
  const facts = conduct.facts[topicFor(kind)] ?? [];
  if (isNew) {
    const found = facts.find(([value]) => isNew(value) && !expected.has(value));
    return found && { step: found[1], found };
  }
  let first: Deviation | undefined;
  for (const lacked of expected.keys()) {
    const step = facts.some(([value]) => value === lacked) ? undefined : dueAt(conduct, kind, lacked);
    if (step !== undefined && step < (first?.step ?? Infinity)) first = { step, lacked };
  }
  return first;
}
