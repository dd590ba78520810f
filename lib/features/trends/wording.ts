// Sentences that the view of trends and alerts share.

import { runArgument } from "../../model/run_name.ts";
import { count, excerpt } from "../../model/text.ts";
import type { RunCitation } from "../../model/trajectory.ts";
import { firstNames, percent } from "../../render/format.ts";
import type { SetupChange, Slice } from "./types.ts";

function toolChange(from: string | null, to: string | null): string {
  const [before, after] = [from, to].map((tools) => new Set(tools?.replace(/#\w+$/, "").split(",")));
  const differences = Object.entries({ added: after.difference(before), removed: before.difference(after) })
    .flatMap(([what, names]) => names.size ? `${firstNames([...names], 3)} ${what}` : []);
  return differences.join(", ") || "a definition was edited";
}

/** A version is often a commit's hash, whose start is enough. */
const shortName = (value: string | null) => value?.replace(/\b([\da-f]{8})[\da-f]{24,}\b/g, "$1") ?? "none";

/** Such as `the model (gpt-5 → gpt-5-mini)`. */
function describeChange({ aspect, from, to, share }: SetupChange): string {
  const how = aspect === "tools" ? toolChange(from, to) : `${shortName(from)} → ${shortName(to)}`;
  const details = [
    ...aspect === "prompt" ? [] : [excerpt(how)],
    ...share < 0.7 ? [`in ${percent(share)} of runs`] : [],
  ];
  return `the ${aspect}${details.length ? ` (${details.join(", ")})` : ""}`;
}

export const argumentOf = ({ trajectory: id, source }: RunCitation) => runArgument({ id, source });

/** The command that shows the text of an edit, which only the runs hold. */
export function diffCommand(changes: SetupChange[]): string | undefined {
  const edit = changes.find(({ aspect }) => aspect === "prompt" || aspect === "tools");
  return edit && `diff ${argumentOf(edit.before)} ${argumentOf(edit.after)}`;
}

/** Such as `region=eu (40% of 50 runs, against 2% of the rest)`. */
function describeSlice({ name, value, runs, hits, restRate }: Slice): string {
  const rates = `${percent(hits / runs)} of ${count(runs, "run")}, against ${percent(restRate)} of the rest`;
  return `${excerpt(`${name}=${value}`, 80)} (${rates})`;
}

/** The sentences that follow the figures of a shift. */
export function describeContext({ changes, slices }: { changes: SetupChange[]; slices: Slice[] }): string[] {
  return [
    ...changes.length ? [`Changed then: ${changes.map(describeChange).join("; ")}.`] : [],
    ...slices.length ? [`Mostly in ${slices.map(describeSlice).join(" and ")}.`] : [],
  ];
}
