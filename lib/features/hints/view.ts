import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { named, quoted, stepLink, stepNumber, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { createdView } from "../common/created_view.ts";
import type { HintList, HintTest } from "./firings.ts";

const MOST_ROWS = 50;

function hintListView({ hints, errors }: HintList): Block[] {
  const rows = [
    ...hints.map(({ name, conditional, text = "" }) => [name, conditional ? "on its trigger" : "once", text]),
    ...errors.map(({ hint, message }) => [hint, toned("bad", "broken"), message]),
  ];
  if (rows.length) return [block.table({ hint: "keep", fires: "keep", says: "wrap" }, rows)];
  return [block.text("This project has no hints."), block.next("Write one", "hint create after-error")];
}

function hintTestView({ hint, text, runs, replies, firings, errors, skipped }: HintTest): Block[] {
  const where = `${firings.length} of ${count(replies, "reply", "replies")} in ${count(runs, "run")}`;
  const failures = errors.slice(0, MOST_ROWS).map((error) => [
    toned("bad", "It failed at "),
    stepLink(error, `${error.trajectory} step ${error.step}`),
    ": ",
    quoted(error.message),
  ]);
  return block.all(
    block.callout(firings.length ? "strong" : "warn", `${hint} would fire before ${where}.`),
    block.facts({ "it says": text }),
    block.tableOf(firings.slice(0, MOST_ROWS), [
      { title: "run", cell: ({ trajectory }) => named(trajectory) },
      { title: "step", fit: "keep", cell: stepNumber },
      { title: "after", cell: ({ after }) => quoted(after) },
      { title: "reply without it", cell: ({ reply }) => quoted(reply) },
    ]),
    firings.length > MOST_ROWS && block.remark(`${firings.length - MOST_ROWS} more are in --json.`),
    block.list(failures),
    skippedBlocks(skipped),
  );
}

export const views = { hints: hintListView, "hint-test": hintTestView, created: createdView };
