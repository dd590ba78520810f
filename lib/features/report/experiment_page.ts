// An experiment as a page to share: the cause, the fix, the verdict, and replies before and after.

import { count, groupDigits } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dateTime, dollars, percent } from "../../render/format.ts";
import type { BeforeAndAfter, Experiment, FixResult } from "../replay/types.ts";
import { changeBlocks } from "../replay/view/changes.ts";
import {
  answerOf,
  evidenceBlocks,
  experimentAliases,
  rateChart,
  verdictBlocks,
  verdictFacts,
} from "../replay/view/experiment.ts";
import { replyBody } from "../replay/view/replay.ts";
import { verdictText } from "../replay/view/verdicts.ts";
import { wholeTaskBlocks } from "../replay/view/whole_tasks.ts";

function causeBlocks({ motif, description, hits, cause, model, start }: Experiment): Block[] {
  return block.all(
    block.heading("The cause", motif),
    cause && block.text(quoted(cause.name, "strong")),
    (cause?.description ?? description) && block.text(quoted(cause?.description ?? description!)),
    block.facts({
      "found in": `${count(hits, "reply", "replies")} of the recorded runs`,
      "explains": cause && `${count(cause.runs, "failed run")}, or ${percent(cause.share)} of the failures`,
      "model": model,
      "tested": dateTime(start),
    }),
  );
}

function pairBlocks({ trajectory, step, context, before, after }: BeforeAndAfter): Block[] {
  return [
    block.text([`Step ${step} of ${trajectory}`, quoted(context && `, after: ${context}`, "muted")]),
    {
      type: "columns",
      columns: [{ title: "Before", blocks: replyBody(before) }, { title: "After", blocks: replyBody(after) }],
    },
  ];
}

function winnerBlocks(experiment: Experiment, best: FixResult): Block[] {
  const { fix, name, verdict, reason, beforeAndAfter = [] } = best;
  return block.all(
    block.heading("The fix", name),
    fix?.description && block.text(quoted(fix.description)),
    changeBlocks(best),
    block.heading(["The verdict: ", verdictText(verdict)]),
    block.text(reason),
    verdictFacts(best),
    rateChart([{ ...experiment.control, name: "without the fix" }, { ...best, name: "with the fix" }]),
    beforeAndAfter.length && block.heading("Replies before and after", "fresh samples at the same step"),
    beforeAndAfter.map(pairBlocks),
  );
}

export function experimentBlocks(experiment: Experiment): Block[] {
  const { control, fixes, best, calls, cost, wholeTasks } = experiment;
  return block.all(
    answerOf(experiment),
    experimentAliases(experiment),
    best && block.figures({
      "with the mistake, before": percent(control.rate.value),
      "after": percent(best.rate.value),
      "calls": groupDigits(calls),
      "cost": cost !== undefined && dollars(cost),
    }),
    causeBlocks(experiment),
    best && winnerBlocks(experiment, best),
    wholeTasks && wholeTaskBlocks(wholeTasks),
    fixes.filter(({ name, racedOnly }) => name !== best?.name && !racedOnly).map(verdictBlocks),
    evidenceBlocks(experiment),
  );
}
