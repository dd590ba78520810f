import { count, groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { counted, namedRun, stepNumber, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { percent, UNKNOWN } from "../../render/format.ts";
import { sum } from "../../stats/mean.ts";
import { problemBlocks } from "../scan/view.ts";
import { checkSays } from "../common/check_reason.ts";
import { causeBlocks, causeView, evidence, openFirst, wordsOf } from "./cause_view.ts";
import { judgedBlocks } from "./judged/view.ts";
import type { Explanation, Unexplained } from "./types.ts";

/** Later causes are folded. */
const MOST_OPEN = 3;
const MOST_LEADS = 5;
const MOST_UNEXPLAINED = 200;

/** Where no run failed, only a judge has anything to say. */
function judgedHeadline({ passed, unlabelled, causes, judged }: Explanation): Block {
  const runs = `${count(unlabelled, "run")} with no outcome`;
  if (judged?.pending || !judged?.read) {
    return block.callout("warn", `The judge has not finished with the ${runs}.`);
  }
  const inCauses = sum(causes.map(({ runs }) => runs.length));
  const found = `a mistake in ${groupDigits(inCauses + judged.ungrouped.length)} of ${runs}`;
  const others = passed ? ` The other ${count(passed, "run")} passed.` : "";
  return block.callout(
    causes.length ? "bad" : "muted",
    `The judge found ${found}, and ${count(causes.length, "cause")}.${others}`,
  );
}

export function headline(result: Explanation): Block {
  const { failed, passed, unlabelled, causes, unexplained, judged } = result;
  if (judged && unlabelled && !failed) return judgedHeadline(result);
  if (judged?.pending && failed && !causes.length) {
    return block.callout("warn", `${count(failed, "run")} failed, and the judge has not finished with them.`);
  }
  const labelled = count(failed + passed, "run");
  if (failed + passed + unlabelled === 0) return block.callout("warn", "There are no runs to explain.");
  if (failed + passed === 0) {
    const how =
      'Record them with "hindcast eval" or "run --check", mark them with "hindcast label", or give a --judge.';
    return block.callout("warn", `No outcome is known for the ${count(unlabelled, "run")} given. ${how}`);
  }
  if (!failed) return block.callout("good", `No failure to explain: ${labelled} passed.`);
  const lost = [
    counted(groupDigits(failed), { outcome: "failed" }),
    " of ",
    counted(labelled, { outcome: "known" }),
  ];
  if (!causes.length) {
    return block.callout("warn", [...lost, " failed, and no cause stands out from chance."]);
  }
  const explained = `${count(causes.length, "cause explains", "causes explain")} ${
    groupDigits(failed - unexplained.length)
  }`;
  const left = unexplained.length
    ? counted(`${count(unexplained.length, "is", "are")} unexplained`, { cause: "none" })
    : "none is unexplained";
  return block.callout("bad", [...lost, ` failed. ${explained} of them, and `, left, "."]);
}

/** The ranked list alone, for other results to end with. */
export function causeTable({ causes, failed }: Pick<Explanation, "causes"> & { failed?: number }): Block {
  return block.tableOf(causes, [
    { title: "#", align: "right", fit: "keep", cell: (_, at) => `${at + 1}` },
    { title: "cause", fit: "wrap", cell: (cause) => wordsOf(cause, cause.name) },
    {
      title: "runs",
      align: "right",
      fit: "keep",
      cell: ({ runs, motif }) => counted(groupDigits(runs.length), { cause: motif.name }),
    },
    {
      title: failed === 0 ? "of runs" : "of failures",
      fit: "keep",
      cell: ({ share }) => ({ text: percent(share.value), meter: share.value }),
    },
    causes.some(({ spend }) => spend) &&
    {
      title: "of spend",
      align: "right",
      fit: "drop",
      cell: ({ spend }) => spend ? percent(spend.share) : UNKNOWN,
    },
    { title: "tasks", align: "right", fit: "drop", cell: ({ tasks }) => groupDigits(tasks.length) },
  ]);
}

export function unexplainedTable(runs: Unexplained[]): Block {
  return block.tableOf(runs, [
    { title: "run", cell: namedRun },
    {
      title: "step",
      align: "right",
      fit: "keep",
      cell: ({ trajectory, lead }) => lead ? stepNumber({ trajectory, ...lead }) : "",
    },
    {
      title: "lead",
      fit: "wrap",
      cell: ({ lead, reason }) => evidence(lead?.why ?? "", checkSays(reason)),
    },
  ]);
}

export function unexplainedRemarks(
  { failed, passed, contrasted, unexplained, judged }: Explanation,
): Block[] {
  const alone = failed - contrasted;
  return block.remarks([
    !passed && "No run passed, so there is nothing to compare with: give the passing runs too.",
    passed > 0 && alone > 0 &&
    `${
      count(alone, "failed run has", "failed runs have")
    } no passing run of the same task; more repeats or a stronger agent would give one.`,
    !judged && unexplained.some(({ lead }) => lead) &&
    "A lead is a difference from passing runs that is too rare to tell from chance.",
    !judged && "With --judge, a model reads what is left.",
  ]);
}

function unexplainedBlocks(result: Explanation): Block[] {
  const { causes, unexplained } = result;
  if (!unexplained.length) return [];
  const hasLead = ({ lead, reason }: Unexplained) => Number(Boolean(lead ?? reason));
  const listed = unexplained.toSorted((a, b) => hasLead(b) - hasLead(a)).slice(0, MOST_UNEXPLAINED);
  const shown = causes.length && listed.length > MOST_LEADS
    ? []
    : listed.filter(hasLead).slice(0, MOST_LEADS);
  return block.all(
    block.heading("Unexplained", count(unexplained.length, "run")),
    unexplainedRemarks(result),
    unexplainedTable(shown),
    listed.length > shown.length &&
      block.fold(toned("muted", "The unexplained runs"), unexplainedTable(listed)),
  );
}

export function explanationView(result: Explanation): Block[] {
  const { causes, unlabelled, failed, passed, judged } = result;
  const details = causes.map((cause, at) => causeBlocks(cause, at + 1));
  return block.all(
    headline(result),
    causeTable(result),
    details.slice(0, MOST_OPEN),
    block.fold(toned("muted", count(causes.length - MOST_OPEN, "more cause")), details.slice(MOST_OPEN), {
      hint: "--cause <number>",
    }),
    unexplainedBlocks(result),
    block.remarks([
      !judged && failed + passed > 0 && unlabelled > 0 &&
      `${count(unlabelled, "run")} had no outcome and took no part.`,
    ]),
    judged && judgedBlocks(judged),
    problemBlocks(result),
    causes.length > 0 && openFirst(causes[0]),
  );
}

export const views = { explanation: explanationView, cause: causeView };
