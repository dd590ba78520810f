import { shellWord } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted, stepLink, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { changeBlocks, partName } from "../replay/view/changes.ts";
import type { FixCheck, PlacedChange, SourcePatch } from "./types.ts";

function manualBlocks(change: PlacedChange): Block[] {
  return block.all(
    block.text([toned("warn", `Change ${partName(change)} by hand: `), quoted(`${change.reason}.`)]),
    block.list(change.places),
    changeBlocks({ changes: [change] }).slice(1),
  );
}

function patchView(
  { experiment, fix, isBest, in: scope, changes, patch, written, notes }: SourcePatch,
): Block[] {
  const apply = `apply ${experiment}${isBest ? "" : ` --fix ${shellWord(fix)}`}`;
  const where = scope.map((place) => ` --in ${shellWord(place)}`).join("");
  const { manual = [], present = [] } = Object.groupBy(changes, ({ status }) => status);
  const isDone = written.length > 0 || present.length === changes.length;
  return block.all(
    patch !== "" && { type: "quote", text: patch, diff: true },
    present.map((change) =>
      block.text(`The change to ${partName(change)} is in ${change.places.join(", ")} already.`)
    ),
    manual.map(manualBlocks),
    block.list(notes.map((note) => toned("warn", note))),
    written.length > 0 && block.callout("good", `Wrote ${fix} to ${written.join(", ")}.`),
    isBest && manual.some(({ part }) => part === "hint") &&
      block.next("Or have Hindcast add it", `run --fix experiment:${experiment} -- <command>`),
    isDone &&
      block.next("Record the agent once, then check what it sends", `${apply} --verify last`),
    !isDone && !manual.length && block.next("Make this change", `${apply}${where} --write`),
  );
}

function checkView({ trajectory, fix, sent, changes }: FixCheck): Block[] {
  return block.all(
    block.callout(
      sent ? "good" : "bad",
      `Run ${trajectory} ${sent ? "sends" : "does not send"} what ${fix} changes.`,
    ),
    changes.map(({ step, ...change }) =>
      step === undefined
        ? [
          block.text(toned("bad", `No request has this change to ${partName(change)}:`)),
          changeBlocks({ changes: [change] }).slice(1),
        ]
        : block.text([
          `The change to ${partName(change)} is in the request of `,
          stepLink({ trajectory, step }),
          ".",
        ])
    ),
  );
}

export const views = { patch: patchView, "fix-check": checkView };
