import type { JudgeAccount } from "../diagnosis.ts";
import { totalTokens } from "../../../model/summary.ts";
import { count } from "../../../model/text.ts";
import type { Spending } from "../../../send/judge/judge.ts";
import { type Block, quoted, toned } from "../../../render/blocks.ts";
import { dollars, tokens } from "../../../render/format.ts";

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
  const capped = plan.calls > plan.maxCalls
    ? ` The cap is ${count(plan.maxCalls, "call")}; raise it with --max-calls.`
    : "";
  return {
    type: "callout",
    tone: "warn",
    text: `Dry run: nothing was sent. It would take about ${spendingText(plan)}.${capped}`,
  };
}

/** What a judge took, and what went wrong with it. */
export function accountBlocks(account: JudgeAccount & { notes?: string[] }): Block[] {
  const { notes = [], problems, calls, cached } = account;
  const blocks: Block[] = notes.map((note) => ({ type: "text", text: toned("warn", note) }));
  if (calls + cached) {
    blocks.push({ type: "text", text: toned("muted", `The judge took ${spendingText(account)}.`) });
  }
  if (!problems.length) return blocks;
  return [...blocks, {
    type: "fold",
    open: problems.length <= PROBLEMS_UNFOLDED,
    summary: toned("warn", `${count(problems.length, "problem")} with the judge; no faulty answer was used`),
    blocks: [{ type: "list", items: problems.map((problem) => quoted(problem)) }],
  }];
}
