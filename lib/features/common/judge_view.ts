import type { JudgeAccount } from "./judge_questions.ts";
import { totalTokens } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import type { Spending } from "../../send/judge/judge.ts";
import { type Block, quoted, toned } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { dollars, tokens } from "../../render/format.ts";

const PROBLEMS_UNFOLDED = 10;

function spendingText({ calls, cached, usage, cost }: Spending): string {
  return [
    count(calls, "call"),
    `${tokens(totalTokens(usage))} tokens`,
    cost === undefined ? "at an unknown price" : dollars(cost),
    ...cached ? [`with ${count(cached, "answer")} from the cache`] : [],
  ].join(", ");
}

export function planBlock(plan: Spending & { maxCalls: number }): Block {
  const cap = ` The cap is ${count(plan.maxCalls, "call")}; raise it with --max-calls.`;
  const text = `Dry run: nothing was sent. It would take about ${spendingText(plan)}.`;
  return block.callout("warn", plan.calls > plan.maxCalls ? text + cap : text);
}

/** What a judge took, and what went wrong with it. */
export function accountBlocks(account: JudgeAccount & { notes?: string[] }): Block[] {
  const { notes = [], problems, calls, cached, pending } = account;
  const summary = `${count(problems.length, "problem")} with the judge; no faulty answer was used`;
  const listed = block.list(problems.map((problem) => quoted(problem)));
  return block.all(
    pending && block.callout("warn", `Not finished: no answer yet to ${count(pending, "request")}.`),
    notes.map((note) => block.remark(note, "warn")),
    calls + cached > 0 && block.remark(`The judge took ${spendingText(account)}.`),
    block.fold(toned("warn", summary), listed, { open: problems.length <= PROBLEMS_UNFOLDED }),
  );
}
