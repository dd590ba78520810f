import type { JudgeAccount } from "./judge_questions.ts";
import { totalTokens } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { Spending } from "../../send/judge/judge.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted, toned } from "../../render/spans.ts";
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

function pendingBlock(requests: number): Block {
  return block.callout("warn", `Not finished: no answer yet to ${count(requests, "request")}.`);
}

export function planBlock(plan: Spending & { maxCalls: number }): Block {
  const cap = ` The cap is ${count(plan.maxCalls, "call")}; raise it with --max-calls.`;
  const text = `Dry run: nothing was sent. It would take about ${spendingText(plan)}.`;
  return block.callout("warn", plan.calls > plan.maxCalls ? text + cap : text);
}

/** What the judge of a scan's motifs took, or would take. */
export function motifJudgeBlocks({ judge }: Pick<ScanResult, "judge">): Block[] {
  if (!judge) return [];
  if (judge.pending) return [pendingBlock(judge.pending)];
  if (!judge.dryRun) return [block.remark(`${judge.name} took ${spendingText(judge)}.`)];
  const plan = `${judge.name} would take about ${spendingText(judge)}.`;
  return [block.remark(`Dry run: motifs asked in words were not answered. ${plan}`, "warn")];
}

/** What a judge took, and what went wrong with it. */
export function accountBlocks(account: JudgeAccount & { notes?: string[] }): Block[] {
  const { notes = [], problems, calls, cached, pending } = account;
  const summary = `${count(problems.length, "problem")} with the judge; no faulty answer was used`;
  const listed = block.list(problems.map((problem) => quoted(problem)));
  return block.all(
    pending && pendingBlock(pending),
    notes.map((note) => block.remark(note, "warn")),
    calls + cached > 0 && block.remark(`The judge took ${spendingText(account)}.`),
    block.fold(toned("warn", summary), listed, { open: problems.length <= PROBLEMS_UNFOLDED }),
  );
}
