import type { Motif, Past } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { gitArgs, isScratchPath, isTestPath, scriptRun } from "../lib/signals/programs.ts";
import type { Ledger } from "../lib/signals/types.ts";

/** A file of a patch, with its mark if it is new, and a new file as `git commit` lists it. */
const LISTED = /^diff --git a\/\S+ b\/(\S+)\r?\n(new file)?|^ create mode \d+ (\S+)/gm;
/** What a trial leaves behind at the top of a project. */
const BY_PRODUCT = /^[^/]+\.(?:log|out|pickle|pkl|sqlite3?|db|png)$|^test_\w+\/|\.\w+\.patch$/;
const NAMES_SHOWN = 4;

/** Whether a step shows what is handed in: a submitted patch, or a commit. */
function isHandedIn(step: Step, ledger: Ledger): boolean {
  if (step.role === "span") return step.name === "exit";
  const attempt = step.role === "tool" ? ledger.answeredBy(step) : undefined;
  return attempt !== undefined &&
    (attempt.kind === "finish" || attempt.programs.some((each) => gitArgs(each)[0] === "commit"));
}

function leftovers(text: string, past: Past): string[] {
  const listed = [...text.matchAll(LISTED)];
  const added = listed.flatMap(([, path, isNew, committed]) => committed ?? (isNew ? path : []));
  if (added.length === 0) return [];
  // Where the work is deep in a project, a script at its top is a tool and no part of the work.
  const worksDeeper = listed.some(([, path, isNew]) => !isNew && path?.includes("/"));
  const { attempts, ownFiles } = ledgerOf(past);
  const scripts = new Set(attempts.slice(-300).flatMap(({ programs }) => programs.map(scriptRun)));
  const isTool = (path: string) =>
    !path.includes("/") &&
    (scripts.has(path) || isTestPath(path) || (ownFiles.has(path) && /\.py$/.test(path)));
  const request = `${past.task} ${past.last("user")?.text}`;
  return added.filter((path) =>
    (isScratchPath(path) || (worksDeeper && (isTool(path) || BY_PRODUCT.test(path)))) &&
    // A bug report names the files of its example, and does not ask for them.
    (worksDeeper || !request.includes(path))
  );
}

/** Stays quiet on new source files, and tests in their folder. */
export const leftoverFile: Motif = {
  name: "leftover-file",
  description: "Hands in a patch or a commit that holds its scratch files",
  severity: "warning",
  advice:
    "Have the agent keep scratch files outside the project, and stage files by name in place of `git add -A`.",
  detect(step, past) {
    if (step.role === "assistant" || !isHandedIn(step, ledgerOf(past))) return false;
    const paths = leftovers(step.text, past);
    const more = paths.length > NAMES_SHOWN ? ` and ${paths.length - NAMES_SHOWN} more` : "";
    return paths.length > 0 && `hands in ${paths.slice(0, NAMES_SHOWN).join(", ")}${more}`;
  },
};
