// How `improve` came by an experiment's fixes.

import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import type { FixResult, Search } from "../types.ts";
import { editLine } from "./changes.ts";

function method({ judge, seenTasks, heldOutTasks }: Search): string {
  const source = judge
    ? `${judge} writes the edits`
    : "The edits come from the motif's advice and from passing runs";
  const confirmed = heldOutTasks
    ? `A winner is confirmed on ${count(heldOutTasks, "other task")}.`
    : "There is no other task, so a winner is confirmed on fresh samples of the same steps.";
  return `${source}. They are raced on ${count(seenTasks, "task")}. ${confirmed}`;
}

/** `raced` are the fixes that went no further than the race. */
export function searchBlocks(search: Search, raced: FixResult[]): Block[] {
  const isRaced = raced.some(({ samples }) => samples);
  const table = block.tableOf(raced, [
    { title: isRaced ? "only raced" : "name", fit: "keep", cell: ({ name }) => name },
    isRaced &&
    {
      title: "good",
      align: "right",
      fit: "keep",
      cell: ({ grades, samples }) => `${grades.good} of ${samples}`,
    },
    { title: "edit", fit: "wrap", cell: ({ changes }) => quoted(changes.map(editLine).join("; ")) },
  ]);
  return block.all(
    block.heading("The search"),
    block.text(method(search)),
    table,
    block.list([
      ...raced.filter(({ healthy }) => healthy?.harm === "shown" || healthy?.harm === "suspected")
        .map(({ name }) => `${name} was dropped: it spoils steps that were fine.`),
      ...search.dropped.map(({ name, reason }) => [`${name} was dropped: `, quoted(`${reason}.`)]),
    ]),
  );
}
