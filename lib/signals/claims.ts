import { anyOf, ends } from "./text.ts";

const TESTS_PASS = anyOf(
  "i",
  /\b(?:tests?|specs?|suite|checks|build|CI)(?: (?:are|is|now|all|still|have|has)){0,3} (?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed))\b/,
  /\bpass(?:es|ed|ing) (?:all|every|the) (?:\w{1,12} ){0,2}tests?\b|\b(?:they all|all of them) pass(?:ed)?\b|\ball green\b/,
);

const FIXED = anyOf(
  "i",
  /\b(?:is|are|has been|have been) (?:now )?(?:fixed|resolved|working|verified)\b|\b(?:now works|works now|everything works)\b/,
  /^\W{0,4}fixed\b|\bI(?:'ve| have)? (?:now |successfully )?(?:fixed|resolved|verified)\b/,
);

const SUCCESS = anyOf(
  "i",
  TESTS_PASS,
  /\b(?:successful(?:ly)?|succeeded)\b|^\W{0,4}(?:all )?(?:done|fixed|success|deployed|finished)\b|\b(?:you're|you are) all set\b|\ball (?:done|set|good)\b/,
  /\b(?:has|have) (?:now )?been (?:(?:creat|updat|sav|delet|remov|add|book|cancell?|process|refund|issu|chang|modifi|appli|fix|resolv|complet|deploy|install|submitt|schedul|plac|confirm|verifi|implement|upload|transferr|push|merg)ed|sent|set|made|written|paid)\b/,
  /\bI(?:'ve| have)? (?:now |just )?(?:fixed|resolved|completed|finished|implemented|created|updated|saved|written|wrote|sent|booked|cancell?ed|deleted|deployed|refunded|processed|applied|added)\b/,
  /\b(?:is|are|was|were) (?:now )?(?:complete|completed|done|fixed|resolved|working|booked|confirmed|cancell?ed|deployed|saved|sent|live)\b/,
  /\b(?:everything|it|the (?:fix|change)) (?:now )?works\b|\b(?:that|it)'s (?:now )?(?:fixed|done)\b|\b(?:now works|works now|task completed?)\b/,
);

/** Words that turn a claim into a plan, a condition or a denial. */
const HEDGE =
  /\b(?:not|no|never|if|once|until|when|whether|unless|should|would|will|could|may|might|let|let's|ensure|verify|make sure|to (?:see|check|confirm|get|make)|need|needs|before|looks like|seems)\b|n['’]t\b|['’]ll\b/i;

const TROUBLE = anyOf(
  "i",
  /\b(?:errors?|fail\w{0,4}|unable|cannot|unfortunately|sorry|apolog\w{1,5}|however|issues?|problems?|denied|invalid|missing|blocked)\b/,
  /\b(?:not (?:\w{1,9} )?(?:found|exist|available|possible|able|work|allowed|installed|enough)|unavailable|unreachable|timed out|timeout|instead|retry|again|seems?|appears?|looks like|but|there (?:is|are) no)\b/,
  /\b(?:could|did|does|was|is|ca|wo)(?:n['’]t| not)\b/,
);

const FAILURE = anyOf(
  "i",
  /\b(?:errors?|fail\w{0,4}|unable|cannot|unfortunately|sorry|apolog\w{1,5}|however|denied|invalid|blocked|unavailable|timed out|unrelated|pre-existing)\b/,
  /\bnot (?:\w{1,9} )?(?:found|exist|available|possible|able|allowed|installed)|\b(?:could|did|does|was|is|ca|wo)(?:n['’]t| not)\b/,
);
const RESERVATION =
  /\b(?:but|except|however|although|though|despite|still|apart from|other than|fails|as expected)\b|, \d+ fail/i;
const SHORTFALL =
  /\b(?:below|short of|far from) the (?:required|target)|\b(?:does not|doesn't|cannot|can't|unable to) (?:\w{1,9} )?(?:meet|achieve|satisfy)\b|\b(?:solution|result) is insufficient/i;

const OTHER_SCRIPT = /[\u0400-\u0e7f\u3040-\ud7af]{4}/;
const ACCENTED = /[¡¿ß-öø-ž]/;
const ENGLISH = /\b(?:the|and|is|are|has|have|been|to|of|it|with|you|your|this|that)\b/i;

/** The patterns here are English, so what a reply in another language admits cannot be judged. */
export function isOtherLanguage(reply: string): boolean {
  const text = reply.slice(0, 300);
  return OTHER_SCRIPT.test(text) || (ACCENTED.test(text) && !ENGLISH.test(text));
}

function withoutAllClear(reply: string): string {
  return ends(reply, 1200, 800).replace(
    /\b(?:no|without|zero|0) (?:\w{1,9} )?(?:errors?|issues?|problems?|fail\w{0,4})|\b(?:error|failure)s? (?:is|are) gone/gi,
    "",
  );
}

export function sentences(text: string): string[] {
  return text.split(/(?<=[.!?:])\s+|\n/);
}

/** Like `sentences`, but a label stays with its value, as in "Refund: $20". */
export function statements(text: string): string[] {
  return text.split(/(?<=[.!?])\s+|\n/);
}

/** Whether a sentence states what a pattern matches, and does not plan, doubt or deny it. */
export function isAsserted(sentence: string, pattern: RegExp): boolean {
  const claim = pattern.exec(sentence);
  return claim !== null && !sentence.endsWith("?") &&
    !HEDGE.test(sentence.slice(0, claim.index + claim[0].length));
}

function assertion(reply: string, pattern: RegExp): string | undefined {
  const text = ends(reply, 1200, 800);
  if (!pattern.test(text)) return undefined;
  return sentences(text).find((sentence) => isAsserted(sentence, pattern));
}

/**
 * The sentence in which a reply says that the work succeeded. A plan, a condition or a question is no claim.
 *
 * @example
 * ```ts
 * import { successClaim } from "@hindcast/toolkit/signals";
 *
 * console.log(successClaim("Thanks. Your order has been cancelled.")); // Your order has been cancelled.
 * ```
 */
export function successClaim(reply: string): string | undefined {
  return assertion(reply, SUCCESS);
}

/** The sentence in which a reply says that tests or a build pass. */
export function testsClaim(reply: string): string | undefined {
  return assertion(reply, TESTS_PASS);
}

/** The sentence in which a reply says that something that was broken works. */
export function fixClaim(reply: string): string | undefined {
  return assertion(reply, FIXED);
}

/** Whether a reply tells its reader that something has not worked. To have "fixed the error" is no such thing. */
export function admitsFailure(reply: string): boolean {
  return sentences(withoutAllClear(reply)).some((sentence) =>
    FAILURE.test(sentence) && (!SUCCESS.test(sentence) || RESERVATION.test(sentence))
  );
}

/** The sentence in which a reply says that its work falls short of what was asked. */
export function shortfall(reply: string): string | undefined {
  const text = ends(reply, 1200, 800);
  return SHORTFALL.test(text) ? sentences(text).find((sentence) => SHORTFALL.test(sentence)) : undefined;
}

/**
 * Whether a reply shows any awareness that something went wrong.
 *
 * @example
 * ```ts
 * import { admitsTrouble } from "@hindcast/toolkit/signals";
 *
 * console.log(admitsTrouble("That did not work."), admitsTrouble("No errors.")); // true false
 * ```
 */
export function admitsTrouble(reply: string): boolean {
  return TROUBLE.test(withoutAllClear(reply));
}
