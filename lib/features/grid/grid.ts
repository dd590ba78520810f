import type { Member } from "../../catalog/member.ts";
import { valueBy } from "../../catalog/row_query.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { HindcastError } from "../../model/error.ts";
import { citationOf } from "../../model/run_name.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { tabulate } from "./tabulate.ts";
import type { RunGrid } from "./types.ts";

export const NONE = "(none)";
const USUAL_FIELDS = ["variant", "agent", "model"];

/** Options of {@link gridOfRuns}. */
export interface GridOptions extends LoadOptions {
  /** The field or key of the metadata that names the columns. Defaults to `variant`, `agent` or `model`. */
  by?: string;
  /** The column that the others are compared with. Defaults to a suite's first, else the one that ran first. */
  first?: string;
}

export const gridOptions = loadOptions.extend({
  by: flag("<field>", "the field or metadata that names the columns (default: variant, agent or model)"),
  first: flag(
    "<value>",
    "the column that the others are compared with (default: a suite's first, or the earliest)",
  ),
});

/** The first of the usual fields that tells the runs apart. An agent gives way to models that are each of one agent. */
function usualField(members: Member[]): string {
  const present = USUAL_FIELDS.filter((name) =>
    name === "model" || members.some((member) => member.own("metadata")?.[name] !== undefined)
  );
  const kindsBy = (...names: string[]) => {
    const values = names.map((name) => valueBy(name, members));
    return new Set(members.map((member) => JSON.stringify(values.map((of) => of(member))))).size;
  };
  const first = present.find((name) => kindsBy(name) > 1) ?? present[0];
  const isCoarser = first === "agent" && kindsBy("model") > kindsBy("agent") &&
    kindsBy("model") === kindsBy("agent", "model");
  return isCoarser ? "model" : first;
}

/**
 * Draws the grid that a suite gives, for any runs that have outcomes: pass rates by task and by any field, with
 * pass^k, the cost of each success, and paired differences from the first column.
 *
 * @param runs Defaults to the runs that were recorded in this project.
 *
 * @example
 * ```ts
 * import { gridOfRuns } from "@hindcast/toolkit";
 *
 * const messages = [{ role: "user", content: "Say hello." }];
 * const run = (agent: string, success: boolean) => ({ messages, metadata: { agent }, outcome: { success } });
 * const { variants } = await gridOfRuns([run("old", false), run("new", true)], { by: "agent" });
 * console.log(variants.map(({ name, passed }) => [name, passed]));
 * ```
 */
export async function gridOfRuns(runs: Runs = RECORDED, options: GridOptions = {}): Promise<RunGrid> {
  options = checkOptions(options, gridOptions);
  using set = await openRuns(runs, options, { forRates: true });
  const { members, skipped } = set;
  if (!members.some(({ outcome }) => outcome)) {
    const why = members.length ? "None of these runs has an outcome" : "There are no runs";
    throw new HindcastError(`${why}, so there is no grid to draw. Use hindcast eval, or: hindcast label`);
  }
  const { by = usualField(members), first } = options;
  const [variantOf, taskOf] = [valueBy(by, members), valueBy("task", members)];
  const entries = members.map((member) => ({
    task: String(taskOf(member) ?? NONE),
    variant: variantOf(member) ?? NONE,
    outcome: member.outcome,
    usage: member.own("usage"),
    cost: member.own("cost"),
    run: citationOf(member),
    start: member.own("start") ?? 0,
  }));
  const { compare } = new Intl.Collator("en", { numeric: true });
  entries.sort((a, b) => a.start - b.start || (a.variant === b.variant ? 0 : compare(a.variant, b.variant)));
  const names = new Set(entries.map(({ variant }) => variant));
  if (first !== undefined && !names.has(first)) {
    throw new HindcastError(`No run has ${by} "${first}". There are: ${[...names].slice(0, 30).join(", ")}.`);
  }
  const ofSuites = by === "variant" ? members.map((member) => member.own("metadata")?.firstVariant) : [];
  const leading = first ?? [...names].find((name) => ofSuites.includes(name));
  const variants = leading === undefined ? [...names] : [...new Set([leading, ...names])];
  const tasks = [...new Set(entries.map(({ task }) => task))].sort(compare);
  const grid: RunGrid = { kind: "grid", ...tabulate(entries, by, { tasks, variants }), skipped };
  return displayable(grid, options, () => import("./view.ts"));
}
