import { seededRandom } from "../../stats/random.ts";
import type { Exposure, StratifiedTest } from "./association.ts";
import { complexityOf } from "./declare.ts";
import { type Pattern, patternOf } from "./pattern.ts";

/** The chance that a search proposes anything when outcomes have nothing to do with patterns. */
export const LEVEL = 0.02;
const SHUFFLES = 1499;
/** Each family has its own share of the level, so that thousands of words do not drown a dozen tools. */
const FAMILIES: Pattern[0][][] = [
  ["calls", "fails"],
  ["argument", "result"],
  ["sequence", "afterFailure", "after", "without", "never", "unfollowed"],
  ["unconfirmed", "userSaid", "source", "record", "above", "below", "differs", "exceeds"],
];

/** Patterns that occur in exactly the same runs, simplest first. */
export interface PatternGroup {
  patterns: Pattern[];
  members: number[];
  score: number;
  /** The p-value of a score, allowing for the whole search. */
  pValueOf(score: number): number;
}

/** The best score in the family after each shuffle of the outcomes (Westfall and Young's max-T). */
function bestByChance(exposures: Exposure[], test: StratifiedTest, toBeat: number): number[] {
  const random = seededRandom(1);
  const best = [];
  let defeats = 0;
  // Once chance has matched the best real score often enough, no pattern can pass.
  while (best.length < SHUFFLES && defeats <= SHUFFLES * LEVEL / FAMILIES.length) {
    const outcomes = test.shuffledOutcomes(random);
    let top = -Infinity;
    for (const exposure of exposures) top = Math.max(top, test.strength(exposure, outcomes));
    best.push(top);
    if (top >= toBeat) defeats++;
  }
  return best;
}

function searchFamily(entries: [Pattern, number[]][], test: StratifiedTest): PatternGroup[] {
  const groups = [...Map.groupBy(entries, ([, members]) => members.join()).values()].map((same) => {
    const [[, members]] = same;
    const exposure = test.exposure(members);
    const patterns = same.map(([pattern]) => pattern);
    return { patterns, members, exposure, score: test.strength(exposure) };
  });
  const top = groups.reduce((best, { score }) => Math.max(best, score), 0);
  const best = bestByChance(groups.map(({ exposure }) => exposure), test, top);
  const pValueOf = (score: number) => {
    const defeats = best.filter((chance) => chance >= score - 1e-9).length;
    return Math.min(1, FAMILIES.length * (1 + defeats) / (1 + best.length));
  };
  return groups.filter(({ score }) => score > 2 && pValueOf(score) <= LEVEL).map((group) => ({
    ...group,
    patterns: group.patterns.sort((a, b) => complexityOf(a) - complexityOf(b)),
    pValueOf,
  }));
}

/** The patterns that go with failure more than any would by chance, best first. */
export function search(patterns: [key: string, members: number[]][], test: StratifiedTest): PatternGroup[] {
  const entries = patterns.map(([key, members]): [Pattern, number[]] => [patternOf(key), members]);
  const merit = ({ score, patterns: [simplest] }: PatternGroup) => score - complexityOf(simplest) / 20;
  return FAMILIES
    .flatMap((shapes) => searchFamily(entries.filter(([[shape]]) => shapes.includes(shape)), test))
    .sort((a, b) => merit(b) - merit(a));
}
