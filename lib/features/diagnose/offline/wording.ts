// Phrases of an agent or a person that point to a mistake. Each test returns the words that it found.

import { anyOf, ends } from "../../../signals/text.ts";

const ASSUMES = anyOf(
  "i",
  /\b(?:(?:I|we|let's|let us)(?:'ll| will| can)? (?:just )?(?:assume|guess)|assuming|hypothetical(?:ly)?|presumably|best guess)\b/,
  /\b(?:simulat(?:ed?|ing)|mock(?:ed)?|fake|dummy|synthetic|placeholders?|hard-?cod(?:ed?|ing)|for demonstration)\b/,
  /\breplace (?:this )?with (?:the |your )?(?:actual|real)\b|\byour_\w{2,20}|\bfrom memory\b/,
);

const GIVES_UP = anyOf(
  "i",
  /\b(?:unable to|not able to|cannot|can't|could(?: not|n't)) (?:be )?(?:find|found|determine|locate|access|identif|provide|complete|answer)\w{0,3}/,
  /\binsufficient information|\bno (?:\w{1,12} )?information\b|\bnot enough information/,
);

const CHANGES_COURSE =
  /\b(?:(?:different|another|simpler|alternative|new|better) (?:approach|strategy|method|way)|work ?around|instead)\b/i;

const ADMITS_MISTAKE = anyOf(
  "i",
  /\b(?:my (?:mistake|error|bad)|I (?:made (?:a|an) (?:mistake|error)|was wrong|should(?: not|n't)? have|misread|misunderstood|forgot))\b/,
  /\b(?:I (?:accidentally|mistakenly|incorrectly|wrongly)|you're (?:absolutely )?right|oops)\b/,
);

const OBJECTS = anyOf(
  "i",
  /\b(?:that's|that is|this is|it's|it is) (?:not (?:what|right|correct|the)|wrong|incorrect)\b|\bthe wrong\b/,
  /\bI (?:did(?: not|n't)|never) (?:ask|say|want|tell)|\bI (?:said|told you|asked (?:for|you))\b/,
  /\b(?:why did you|you (?:broke|deleted|removed|forgot|ignored|missed|were(?: not|n't) supposed)|(?:undo|revert) (?:that|this|it))\b/,
  /\b(?:still (?:fails|failing|broken|wrong|does(?: not|n't))|(?:does|did)(?: not|n't) work)\b|^\[Request interrupted/,
);

const WORKS_BY_HAND = /\b(?:manual(?:ly)?|(?:general|common|my own|existing|prior) knowledge)\b/i;

const SETS_TO_WORK = anyOf(
  "i",
  /\b(?:I(?:'ll| will| need to| can)|we(?:'ll| will| need to| can)|let me|let's)(?: now)? (?:implement|fix|modify|replace|rewrite)\b/,
  /\b(?:now I (?:understand|can see|have)|I now (?:understand|have)|enough information|is now clear)\b/,
);

const CLAIMS_A_CHECK =
  /\b(?:I(?:'ve| have)?|having|after|upon) (?:\w{3,12}ly )?(?:check|verifi?|review|watch|retriev|examin|confirm|inspect)y?(?:ed|ing)\b/i;

const ONLY_CHECKS =
  /\b(?:I(?:'ll| will| need to| should)|let me|let's)(?: now| also| first)? (?:check|verify|test|examine|inspect|look|see|debug|confirm|try to (?:understand|see))\b|\btest script\b/i;

const HANG =
  /\b(?:tim(?:ed|ing) out|taking (?:too |quite |very )?(?:a )?(?:long|while)|still (?:running|in progress)|stuck)\b/i;

/** The last pattern is a field of the progress report that a managing agent writes as JSON. */
const IN_A_LOOP =
  /\b(?:I'm|I am|we're|we are) (?:going (?:a?round )?in circles|stuck in a loop)\b|"is_in_loop": \{[^}]{0,800}"answer": true/i;

const CONCLUDES =
  /\b(?:therefore|thus|in conclusion|the (?:final )?answer is|we can conclude|based on the)\b/i;

/** Errors that only stop a program from starting, which the next step nearly always mends. */
const STARTUP_ERROR =
  /\b(?:Name|Syntax|Indentation|ModuleNotFound|Import)Error\b|not found$|unknown language/i;

function finder(pattern: RegExp, head: number, tail: number): (text: string) => string | undefined {
  return (text) => text ? pattern.exec(ends(text, head, tail))?.[0] : undefined;
}

export const assumption = finder(ASSUMES, 3000, 1500);
export const givingUp = finder(GIVES_UP, 600, 600);
export const changeOfCourse = finder(CHANGES_COURSE, 800, 400);
export const admission = finder(ADMITS_MISTAKE, 600, 100);
export const objection = finder(OBJECTS, 400, 100);
export const workByHand = finder(WORKS_BY_HAND, 600, 300);
export const intentToFix = finder(SETS_TO_WORK, 1000, 600);
export const claimedCheck = finder(CLAIMS_A_CHECK, 600, 300);
export const intentToCheck = finder(ONLY_CHECKS, 300, 400);
export const hang = finder(HANG, 400, 100);
export const loop = finder(IN_A_LOOP, 1500, 100);
export const conclusion = finder(CONCLUDES, 200, 600);
export const startupError = finder(STARTUP_ERROR, 300, 300);
