// Causes from what the check said of the failed runs that nothing else explains.

import { digestOf } from "../../../model/digest.ts";
import { excerpt, withoutFrames } from "../../../model/text.ts";
import { wordsFor } from "../../../motif/contrast/wording.ts";
import { lineMatching, wordSet } from "../../../signals/text.ts";
import { assign, type Candidate, populationOf } from "../candidate.ts";
import type { Observed } from "../observe.ts";

/** A reason of only these words says that the run failed, and not why. */
const EMPTY_WORDS = wordSet(`
  a an and answer assertion assertionerror check checks code correct did error exit exited fail failed failure false
  incorrect is no not nothing pass passed printed result reward run score status success task test tests the was
  with wrong`);
const MOST_REASONS = 6;

function mainLine(reason: string): string {
  return lineMatching(reason, /^\W*(?:\w*(?:Error|Exception)\b|FAIL|error: )/m) ??
    withoutFrames(reason).trim().split("\n").at(-1)!;
}

/** The reason's main line, without the values that differ from run to run. */
function patternOfReason(reason: string): string {
  return excerpt(
    mainLine(reason).replace(/"[^"]*"|(?<!\w)'[^']*'|\[[^\]]*\]|\{[^}]*\}|[$€£#]?[\w.@/-]*\d[\w.@/-]*/g, "…"),
    100,
  );
}

/** The name of the motif of the cause that this reason would be in. */
export function reasonName(reason: string): string {
  return `check-${digestOf(patternOfReason(reason), 6)}`;
}

function saysWhy(pattern: string): boolean {
  return (pattern.toLowerCase().match(/\p{L}+/gu) ?? []).some((word) => !EMPTY_WORDS.has(word));
}

/** `leads` are the differences from passing runs. Those that no passing run has give a cause its steps and motif. */
export function reasonCandidates(
  left: readonly Observed[],
  runs: readonly Observed[],
  leads: Candidate[],
): Candidate[] {
  const byPattern = (some: readonly Observed[]) =>
    Map.groupBy(some.filter(({ reason }) => reason?.trim()), ({ reason }) => patternOfReason(reason!));
  const inPassing = byPattern(runs.filter(({ passed }) => passed));
  const sure = assign(leads.filter(({ steps }) => populationOf(steps.keys()).passed === 0));
  const leadOf = new Map([...sure].flatMap(([lead, members]) => members.map((run) => [run, lead])));
  const groups = [...byPattern(left)].filter(([pattern, { length }]) =>
    length > 1 && saysWhy(pattern) && !inPassing.has(pattern)
  );
  return groups.sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_REASONS).map((
    [pattern, members],
  ) => ({
    basis: "check",
    steps: new Map(members.map((run) => [run, leadOf.get(run)?.steps.get(run) ?? run.lastReply])),
    rank: Infinity,
    among: populationOf(runs),
    evidence: (run) =>
      leadOf.get(run)?.evidence(run) ?? { why: `The check says: ${excerpt(run.reason!, 300)}` },
    describe() {
      const unlike = [...new Set(members.flatMap((run) => leadOf.get(run) ?? []))].flatMap((lead) =>
        lead.describe().motif.unlike!
      );
      const blind = unlike.length
        ? ""
        : " Nothing in their steps sets them apart, so its motif finds no other run.";
      const [line, other] = new Set(members.map(({ reason }) => mainLine(reason!)));
      return {
        name: `The check says: ${other === undefined ? excerpt(line, 100) : pattern}`,
        description: `The check gives these runs the same reason.${blind}`,
        motif: {
          name: reasonName(members[0].reason!),
          description: [...new Set(unlike.map((kind) => wordsFor(kind).name))].slice(0, 3).join("; ") ||
            "Fails its check, with no sign of it in the steps",
          unlike,
        },
      };
    },
  }));
}
