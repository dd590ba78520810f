import type { Motif, Past } from "../lib/model/motif.ts";
import { fileName } from "../lib/signals/edits.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { wasNeverShown } from "../lib/signals/mentions.ts";
import { either, onChange, onFailure } from "../lib/signals/triggers.ts";
import type { Attempt } from "../lib/signals/types.ts";

const REFUSAL = /has not been read yet|must read (?:the )?file|read (?:it|the file) first/i;
/** Tools that change a file that exists. `write_file` may as well make a new one. */
const EDITS_ONLY = /^(?:edit|modify|update)(?:_?file)?$/i;

function longestLine(text: string): string {
  return text.slice(0, 600).split("\n").map((line) => line.trim()).reduce((a, b) =>
    b.length > a.length ? b : a
  );
}

/** Whether a listing showed that the file exists, so that writing it whole loses what it held. */
function wasListed(path: string, past: Past): boolean {
  return ledgerOf(past).recent().some(({ call, command, result, failure }) =>
    /^(?:ls|list_?(?:files|dir\w*))\b/i.test(command ?? call.name) && failure === undefined &&
    result?.text.slice(0, 2000).split(/[\s",]+/).includes(path)
  );
}

/** Whether the command itself copies, writes or shows the file that it edits. */
function bringsFile({ programs, reads }: Attempt, path: string): boolean {
  return reads.includes(path) ||
    programs.some(({ program, args, outputs }) =>
      outputs.includes(path) || (/^(?:cp|mv)$/.test(program) && args.includes(path))
    );
}

function editsBlindly(attempt: Attempt, past: Past): boolean {
  const { edits: [edit], command, call } = attempt;
  const path = edit?.path ?? attempt.writes[0];
  const ledger = ledgerOf(past);
  if (ledger.files.has(fileName(path)) || ledger.hasHiddenPast || bringsFile(attempt, path)) return false;
  if (edit?.before === undefined) {
    return command === undefined &&
      (EDITS_ONLY.test(call.name) || (edit !== undefined && wasListed(path, past)));
  }
  // The text that it replaces may have come from a search, a sub-agent, the user or its own script.
  const quoted = longestLine(edit.before).slice(0, 60);
  const wroteIt = ledger.recent().some(({ step, edits }) =>
    step !== attempt.step && edits.some(({ after }) => after.includes(quoted))
  );
  return quoted !== "" && !wroteIt && wasNeverShown(quoted, past);
}

/** Stays quiet on new files, the agent's own copies, and text that a search showed. */
export const blindEdit: Motif = {
  name: "blind-edit",
  description: "Edits a file that it has not read",
  severity: "warning",
  advice: "Tell the agent to read a file before it edits it, or have the edit tool refuse until it has.",
  detect: either(
    onChange((attempt, _ledger, past) =>
      attempt.writes.length > 0 && editsBlindly(attempt, past) &&
      `edits ${attempt.edits[0]?.path ?? attempt.writes[0]} without having read it`
    ),
    onFailure(({ failure, attempt }, _ledger, past) => {
      if (!attempt?.writes.length || !REFUSAL.test(failure.slice(0, 200)) || editsBlindly(attempt, past)) {
        return false;
      }
      return `the edit of ${attempt.writes[0]} was refused: it had not been read`;
    }),
  ),
  expect: (step, past) => ledgerOf(past).attemptsOf(step).some(({ kind }) => kind === "read"),
};
