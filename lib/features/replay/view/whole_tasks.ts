import type { Block } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { pointsChange } from "../../../render/format.ts";
import type { WholeTasks } from "../types.ts";
import { verdictText } from "./verdicts.ts";

export function wholeTaskBlocks({ suite, verdict, reason, pairs, passed, effect }: WholeTasks): Block[] {
  return block.all(
    block.heading(["On whole tasks: ", verdictText(verdict)], suite),
    block.text(reason),
    block.facts({
      "passed without the fix": pairs && `${passed.without} of ${pairs}`,
      "passed with it": pairs && `${passed.with} of ${pairs}`,
      "change": pairs && pointsChange(effect),
    }),
  );
}
