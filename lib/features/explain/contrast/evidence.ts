// Says how a failed run differs, beside a passing run of its task.

import { count } from "../../../model/text.ts";
import { type Conduct, type Fact, topicOf } from "../../../motif/contrast/conduct.ts";
import { topicFor } from "../../../motif/contrast/differences.ts";
import type { Finding } from "./norms.ts";

const MOST_SHOWN = 3;
/** Enough to tell what passing runs do, however many there are. */
const MOST_READ = 20;

interface Contrasted {
  conduct: Conduct;
}

function listed(facts: Fact[]): string {
  const shown = [...new Set(facts.map(([, , text]) => text))];
  return shown.slice(0, MOST_SHOWN).join(" or ") + (shown.length > MOST_SHOWN ? " or others" : "");
}

function sentence(
  { conduct }: Contrasted,
  { kind, found, lacked }: Finding,
  passing: readonly Contrasted[],
): string {
  const [tool, argument, topic] = [`\`${kind.tool}\``, `\`${kind.argument}\``, topicFor(kind)];
  const [own, theirs] = [
    conduct.facts[topic] ?? [],
    passing.flatMap(({ conduct }) => conduct.facts[topic] ?? []),
  ];
  const wanted = listed(theirs.filter(([value]) => value === lacked));
  const stops = conduct.asks ? "It asks the user and stops" : "It stops";
  switch (kind.difference) {
    case "no-call":
      return `${stops}, having called no tool; passing runs use tools.`;
    case "extra-call":
      return `It calls ${tool}${found![2] ? ` (${found![2]})` : ""}, which passing runs do not.`;
    case "missing-call":
      return own.length
        ? `${stops} after ${count(own.length, "call")} of ${tool}; passing runs make at least ${lacked}.`
        : `${stops} with no call of ${tool} that went through; passing runs all make one.`;
    case "skipped-lookup":
      return `It ${
        conduct.firstChange === undefined ? "answers" : "acts"
      } without ${tool}, which passing runs all call${lacked === "first" ? " first" : ""}.`;
    case "wrong-lookup":
      return `It never calls ${tool} with ${argument} ${wanted}, which passing runs all do${
        own.length ? `; it passes ${listed(own)}` : ""
      }.`;
    case "unconfirmed":
      return `It calls ${tool} with no yes from the user; passing runs all wait for one.`;
    case "skipped-question":
      return `It calls ${tool} after ${
        count(own.length + 1, "message")
      } from the user; passing runs all ask for more first.`;
    case "wrong-argument":
      return `It passes ${found![2]} as ${argument} to ${tool}; passing runs ${
        theirs.length ? `pass ${listed(theirs)}` : "leave it out"
      }.`;
    case "missing-argument":
      return `It gives ${tool} no ${argument}; passing runs pass ${wanted}.`;
    case "repeated-call":
      return `It calls ${tool} ${count(own.length, "time")}; passing runs stop at ${Number(found![0]) - 1}.`;
    case "wrong-figure": {
      const novel = own.filter(([value]) => !theirs.some(([other]) => other === value));
      const instead = novel.length
        ? `; it says ${listed(novel).replaceAll(" or ", ", ")}, which none of them does`
        : "";
      return `It never says ${wanted}, which passing runs all do${instead}.`;
    }
  }
}

/** The step at which a passing run does what the failed one did not. */
function counterpart(
  { conduct: { facts, stop, answer } }: Contrasted,
  { kind, lacked }: Finding,
): number | undefined {
  const fact = facts[topicFor(kind)]?.find(([value]) => lacked === undefined || value === lacked) ??
    facts[topicOf("actions", kind.tool)]?.[0];
  return kind.difference === "extra-call" ? stop ?? answer : fact?.[1];
}

/** The reason in a sentence, and the passing run that shows the difference best, with its step. */
export function evidenceOf<Run extends Contrasted>(
  run: Run,
  finding: Finding,
  passing: readonly Run[],
): { why: string; beside?: [Run, number] } {
  const some = passing.slice(0, MOST_READ);
  const beside = some.map((other): [Run, number | undefined] => [other, counterpart(other, finding)])
    .find((pair): pair is [Run, number] => pair[1] !== undefined);
  return { why: sentence(run, finding, some), beside };
}
