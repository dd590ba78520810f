import { count, groupDigits } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { named, quoted, stepLink, stepNumber, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { accountBlocks, planBlock } from "../../common/judge_view.ts";
import type { JudgedMistake, JudgedReport, PromptRule } from "./types.ts";

function mistakeTable(mistakes: JudgedMistake[]): Block {
  return block.tableOf(mistakes, [
    { title: "run", cell: ({ trajectory }) => named(trajectory) },
    { title: "step", align: "right", fit: "keep", cell: stepNumber },
    { title: "mistake", fit: "wrap", cell: ({ why }) => quoted(why) },
    { title: "quote", fit: "wrap", cell: ({ quote }) => quoted(quote, "muted") },
  ]);
}

function ruleBlocks(rules: PromptRule[]): Block[] {
  if (!rules.length) return [];
  const broken = rules.filter(({ broken }) => broken.length > 0);
  const kept = rules.slice(broken.length).map(({ rule }) => quoted(rule));
  const passed = (rule: PromptRule) => rule.broken.filter(({ success }) => success).length;
  return block.all(
    block.heading("Rules of the system prompt", `${broken.length} of ${rules.length} were broken`),
    block.tableOf(broken, [
      { title: "rule", fit: "wrap", cell: ({ rule }) => quoted(rule) },
      { title: "motif", fit: "drop", cell: ({ motif }) => quoted(motif.name) },
      {
        title: "broken in",
        align: "right",
        fit: "keep",
        cell: ({ broken, read }) => `${broken.length} of ${read}`,
      },
      { title: "passed anyway", align: "right", fit: "keep", cell: (rule) => `${passed(rule)}` },
      {
        title: "example",
        cell: ({ broken: [first] }) => stepLink(first, `${first.trajectory}, step ${first.step}`),
      },
    ]),
    block.fold(toned("muted", "Every breach"), mistakeTable(broken.flatMap(({ broken }) => broken))),
    block.fold(toned("muted", `${count(kept.length, "rule")} that no run broke`), block.list(kept)),
  );
}

function readingRemark({ judge, left, read, faultless, passingRead, pending }: JudgedReport): Block[] {
  const isSample = read < left && !pending;
  return block.remarks([
    read > 0 &&
    `${judge} read ${groupDigits(read)} of the ${count(left, "run")} with no other cause or no outcome.`,
    faultless > 0 && `It found no mistake in ${groupDigits(faultless)}.`,
    passingRead > 0 && `It read ${count(passingRead, "passing run")} for broken rules.`,
    isSample && read > 0 &&
    "Its shares are estimates from that sample. --max-calls and --sample set its size.",
  ]);
}

/** What a judge adds to an explanation, after the causes. */
export function judgedBlocks(report: JudgedReport): Block[] {
  const { plan, ungrouped, rules } = report;
  return block.all(
    block.fold(
      `${count(ungrouped.length, "mistake")} that the judge put in no cause`,
      mistakeTable(ungrouped),
    ),
    ruleBlocks(rules),
    readingRemark(report),
    plan && planBlock(plan),
    accountBlocks(report),
  );
}
