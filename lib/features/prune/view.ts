import type { Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { dateTime, number } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";

const MOST_ROWS = 20;

/** A run that was deleted, or would be. */
export interface PrunedRun {
  /** The run's id. */
  id: string;
  /** Its file. */
  path: string;
  /** The file's size. */
  bytes: number;
  /** When it was last written, in milliseconds since the Unix epoch. */
  written: number;
  /** The limit that it was past. */
  reason: "age" | "size";
}

/** What {@link prune} did. */
export interface Pruned {
  /** Always `prune`. */
  kind: "prune";
  /** Set if nothing was deleted. */
  dryRun: boolean;
  /** The runs that go, the oldest first. */
  removed: PrunedRun[];
  /** The ids of the runs that are past a limit, but in use. */
  spared: string[];
  /** How many runs stay. */
  kept: number;
  /** Their size. */
  keptBytes: number;
  /** The files that could not be deleted. */
  skipped: Skipped[];
}

function sizeOf(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${number(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function describePruning({ dryRun, removed, spared, kept, keptBytes }: Pruned): string {
  const freed = sizeOf(removed.reduce((sum, { bytes }) => sum + bytes, 0));
  const inUse = spared.length
    ? ` Spared ${
      count(spared.length, "run")
    } that labels, annotations, sessions, experiments or a recorder still use.`
    : "";
  return `${dryRun ? "Would delete" : "Deleted"} ${count(removed.length, "run")} (${freed}), leaving ${
    count(kept, "run")
  } (${sizeOf(keptBytes)}).${inUse}`;
}

function pruneView(result: Pruned): Block[] {
  const { removed, skipped } = result;
  return block.all(
    block.text(describePruning(result)),
    block.table(
      { run: "keep", "last written": "left", size: "right", "over the limit of": "left" },
      removed.slice(0, MOST_ROWS).map((
        { id, written, bytes, reason },
      ) => [id, dateTime(written), sizeOf(bytes), reason]),
    ),
    removed.length > MOST_ROWS && block.remark(`The oldest ${MOST_ROWS} are shown; --json gives them all.`),
    skippedBlocks(skipped),
  );
}

export const views = { prune: pruneView };
