import type { Motif } from "../lib/model/motif.ts";
import { inputText } from "../lib/model/steps.ts";
import { isCheck } from "../lib/signals/checks.ts";
import { quote } from "../lib/signals/evidence.ts";
import { anyOf, ends } from "../lib/signals/text.ts";
import { onFailure } from "../lib/signals/triggers.ts";

const PLACEHOLDER = anyOf(
  "i",
  /\b(?:your|insert)[_-](?:[a-z]{1,16}[_-]){0,3}(?:key|token|id|url|name|password|email|path|here)\b/,
  /\bpath[/_]to[/_][\w./-]{1,40}|\bREPLACE_(?:ME|WITH\w{0,30})/,
  /["' /]<(?:[a-z]{1,16}[_-]){0,3}(?:url|id|token|key)>/,
);

/** Stays quiet on placeholders written to files. */
export const placeholderValue: Motif = {
  name: "placeholder-value",
  description: "Runs a call that still holds a placeholder, such as YOUR_API_KEY, and it fails",
  severity: "error",
  advice: "Tell the agent that its calls run as written, and to ask for a value that it does not have.",
  detect: onFailure(({ failure, attempt }, _ledger, past) => {
    // In a file that is being written or searched for, a placeholder may be the point.
    if (
      attempt?.writes.length || attempt?.programs.length && attempt.kind === "read"
    ) return false;
    // So it may in a test, whose failure says nothing of it.
    if (attempt && isCheck(attempt)) return false;
    const sent = attempt ? inputText(attempt.call) : past.last("assistant")?.text.split("```")[1] ?? "";
    const placeholder = PLACEHOLDER.exec(ends(sent, 2000, 500))?.[0].replace(/^["' /]/, "");
    return placeholder !== undefined && `ran with ${quote(placeholder)}, and failed: ${quote(failure)}`;
  }),
};
