import type { Motif } from "../lib/model/motif.ts";
import { fileName } from "../lib/signals/edits.ts";
import { LOOK_BACK } from "../lib/signals/ledger.ts";
import { gitArgs, isScratchPath } from "../lib/signals/programs.ts";
import { anyOf, ends } from "../lib/signals/text.ts";
import { onChange } from "../lib/signals/triggers.ts";
import type { Attempt, Edit, Ledger } from "../lib/signals/types.ts";

/** Putting in a probe and taking it out again is how debugging goes. */
const PROBE = /console\.|print|debug|\blog(?:ger|ging)?\b|dbg!|breakpoint|\bTEMP/i;
/** An undo that is made to see whether a failure was there before, or to take probes out. */
const ON_PURPOSE = anyOf(
  "i",
  /\b(?:see|check|verify|confirm|test|compare|determine)\b[^.\n]{0,20}\b(?:if|whether|that|against)\b[^\n]{0,80}\b(?:fail|pass|persist|before|without|related|caused|existing|original)/,
  /\b(?:unrelated|pre-?existing|baseline|temporar\w+|to compare|re-?apply|debug\w*|without (?:my|the) (?:change|fix)\w*)\b/,
);

function isInverse({ path, before, after }: Edit, earlier: Edit): boolean {
  if (earlier.path !== path || earlier.before !== after || earlier.after !== before || before === after) {
    return false;
  }
  return !PROBE.test(before) || PROBE.test(after);
}

/** The edit that is lost by writing a file back as it was when the agent read or wrote it. */
function overwritten({ path, after }: Edit, recent: Attempt[]): Attempt | undefined {
  let changed: Attempt | undefined;
  for (const attempt of recent) {
    const edit = attempt.edits.find((each) => each.path === path);
    const text = attempt.reads.includes(path)
      ? attempt.result?.text
      : edit?.before === undefined && edit?.after;
    if (text === after) return changed;
    if (edit) changed = attempt;
  }
}

/** The calls that worked since the user last spoke, newest first. */
function ownWork(ledger: Ledger): Attempt[] {
  return ledger.recent().filter(({ step, failure }) =>
    step.index > ledger.userSpokeAt && failure === undefined
  );
}

function undoneBy(edit: Edit, ledger: Ledger): Attempt | undefined {
  const recent = ownWork(ledger);
  if (edit.before === undefined) return overwritten(edit, recent);
  return recent.find(({ edits }) => edits.some((earlier) => isInverse(edit, earlier)));
}

/** The edit that Git throws away, by putting a file back as it was committed. */
function restored({ programs, kind, writes }: Attempt, ledger: Ledger): Attempt | undefined {
  // A command that also writes or runs something starts afresh, or keeps a copy.
  if (kind === "run" || kind === "test" || writes.length > 0) return undefined;
  const paths = programs.map(gitArgs).flatMap(([verb, ...args]) =>
    (verb === "checkout" || verb === "restore") && !args.includes("--staged") ? args : []
  );
  return paths.map((path) =>
    ownWork(ledger).find(({ edits }) => edits[0] && fileName(edits[0].path) === fileName(path))
  ).find(Boolean);
}

function isOnPurpose({ step }: Attempt): boolean {
  return ON_PURPOSE.test(ends(step.text, 600, 900));
}

/** The files with which an agent reproduces a fault are meant to be switched back and forth. */
function isTrial(path: string, { ownFiles }: Ledger): boolean {
  const reproduces = () => ownFiles.values().take(LOOK_BACK).some(isScratchPath);
  return isScratchPath(path) || (ownFiles.has(fileName(path)) && reproduces());
}

/**
 * Stays quiet on taking out a debug print; an undo to compare; scratch files; an undo after the user spoke.
 */
export const revertedEdit: Motif = {
  name: "reverted-edit",
  description: "Undoes its own edit, unasked, and is back where it was",
  severity: "note",
  advice: "Have the agent find the cause, and say what it expects an edit to change, before it edits.",
  detect: onChange((attempt, ledger) => {
    const lost = attempt.changes && restored(attempt, ledger);
    if (lost && !isOnPurpose(attempt) && !PROBE.test(lost.edits[0].after)) {
      return `undoes the edit of ${lost.edits[0].path} at step ${lost.step.index}`;
    }
    for (const edit of attempt.edits) {
      const undone = undoneBy(edit, ledger);
      if (!undone || isOnPurpose(attempt) || isOnPurpose(undone) || isTrial(edit.path, ledger)) continue;
      return `undoes the edit of ${edit.path} at step ${undone.step.index}`;
    }
  }),
};
