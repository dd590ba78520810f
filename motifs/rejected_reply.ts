import type { Motif, Past } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { rejectionIn } from "../lib/signals/rejection.ts";

/** Some harnesses drop the reply from the log, and put its tokens on their complaint. */
function costOf(complaint: Step, past: Past): number | undefined {
  const previous = past.last();
  return complaint.cost ?? (previous?.role === "assistant" ? previous.cost : undefined);
}

/** Stays quiet on a first rejection whose cost is not on record. */
export const rejectedReply: Motif = {
  name: "rejected-reply",
  description: "The harness cannot read a reply, so it is paid for and nothing in it runs",
  severity: "warning",
  advice:
    "Use the provider's tool calls in place of a text format, or have the parser accept what the model writes. " +
    "Say in the complaint that nothing ran.",
  detect(step, past) {
    const complaint = rejectionIn(step, past.last());
    if (complaint === undefined) return false;
    // A first slip matters only for what it cost.
    if (!costOf(step, past) && ledgerOf(past).rejectedAt < 0) return false;
    return `the reply before was rejected: ${quote(complaint)}`;
  },
  cost: costOf,
  // No complaint follows a reply that ends a run at its limit, or one that is replayed.
  end(past) {
    const last = past.last();
    const isUnread = last?.role === "assistant" && last.toolCalls.length === 0 &&
      ledgerOf(past).attempts.at(-1)?.call.inText &&
      (last.text.match(/^```(?:bash|\w+_command)$/gm) ?? []).length > 1 && last.name === undefined;
    return isUnread
      ? [{ step: last.index, note: "holds several commands, and none of them ran", cost: last.cost }]
      : [];
  },
  expect: (step) => step.toolCalls.length > 0,
};
