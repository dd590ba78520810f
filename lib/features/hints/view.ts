import { count } from "../../model/text.ts";
import { type Block, named, quoted, stepLink, stepNumber, toned } from "../../render/blocks.ts";
import { skippedBlocks } from "../../render/skipped.ts";
import { createdView } from "../common/created_view.ts";
import type { HintList, HintTest } from "./firings.ts";

const MOST_ROWS = 50;

export function hintListView({ hints, errors }: HintList): Block[] {
  if (hints.length + errors.length === 0) {
    return [
      { type: "text", text: "This project has no hints." },
      { type: "next", label: "Write one", command: "hint create after-error" },
    ];
  }
  return [{
    type: "table",
    columns: [{ title: "hint", fit: "keep" }, { title: "fires", fit: "keep" }, {
      title: "says",
      fit: "wrap",
    }],
    rows: [
      ...hints.map((
        { name, conditional, text },
      ) => [name, conditional ? "on its trigger" : "once", text ?? ""]),
      ...errors.map(({ hint, message }) => [hint, toned("bad", "broken"), message]),
    ],
  }];
}

export function hintTestView({ hint, text, runs, replies, firings, errors, skipped }: HintTest): Block[] {
  const where = `${firings.length} of ${count(replies, "reply", "replies")} in ${count(runs, "run")}`;
  const blocks: Block[] = [
    {
      type: "callout",
      tone: firings.length ? "strong" : "warn",
      text: `${hint} would fire before ${where}.`,
    },
  ];
  if (text) blocks.push({ type: "facts", items: [["it says", text]] });
  if (firings.length > 0) {
    blocks.push({
      type: "table",
      columns: [{ title: "run" }, { title: "step", fit: "keep" }, { title: "after" }, {
        title: "reply without it",
      }],
      rows: firings.slice(0, MOST_ROWS).map((firing) => [
        named(firing.trajectory),
        stepNumber(firing),
        quoted(firing.after),
        quoted(firing.reply),
      ]),
    });
  }
  if (firings.length > MOST_ROWS) {
    blocks.push({ type: "text", text: toned("muted", `${firings.length - MOST_ROWS} more are in --json.`) });
  }
  if (errors.length > 0) {
    const items = errors.slice(0, MOST_ROWS).map((error) => [
      toned("bad", "It failed at "),
      stepLink(error, `${error.trajectory} step ${error.step}`),
      ": ",
      quoted(error.message),
    ]);
    blocks.push({ type: "list", items });
  }
  return [...blocks, ...skippedBlocks(skipped)];
}

export const views = { hints: hintListView, "hint-test": hintTestView, created: createdView };
