import { withoutUndefined } from "../../model/json.ts";
import { totalSpending } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import type { Cap } from "../../send/cap.ts";
import { sum } from "../../stats/mean.ts";
import { tabulate } from "../grid/tabulate.ts";
import type { ReadySuite } from "./file/read_suite.ts";
import type { SuiteEstimate, SuiteResult } from "./result.ts";
import type { Journal } from "./run/journal.ts";
import type { OpenVariant } from "./run/open_variant.ts";
import type { MadeTry, TryOrder } from "./run/run_try.ts";

const MOST_ERRORS = 3;

interface Evaluated extends Pick<SuiteResult, "id" | "calls" | "stopped" | "notes"> {
  suite: ReadySuite;
  /** The tries that count. */
  tries: MadeTry[];
  /** The tries that this start made. */
  made: MadeTry[];
  /** Set if only some tasks had more tries than this. */
  wholeRounds?: number;
}

function errorNotes(tries: MadeTry[]): string[] {
  const byError = [...Map.groupBy(tries.filter(({ error }) => error), ({ error }) => error)];
  const notes = byError.sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_ERRORS)
    .map(([error, all]) =>
      `No outcome for ${count(all.length, "try", "tries")}, such as of ${all[0].task}. ${error}`
    );
  return byError.length > MOST_ERRORS ? [...notes, "More errors are in --json, under tries."] : notes;
}

/** What would make a result mislead: calls that were not seen, and fixes that did nothing. */
export function notesOn(made: MadeTry[], variants: OpenVariant[]): string[] {
  return variants.flatMap(({ name, fixes, applied }) => {
    const own = made.filter(({ variant }) => variant === name);
    const under = variants.length > 1 ? ` under ${name}` : "";
    // An agent that always crashed has its own reason for making no call.
    if (own.every(({ calls, exitCode }) => calls === 0 && exitCode)) return [];
    if (own.some(({ calls }) => calls > 0)) {
      return fixes.filter(({ info }) => !applied.has(info.name) && info.model !== info.name)
        .map(({ info }) => `${info.name} changed no call${under}.`);
    }
    return `No model calls were recorded${under}, so no cap, model or fix applied to any. If the agent made some, ` +
      'name its variable under "endpoints", or set "intercept: true".';
  });
}

export function resultOf(
  { suite, id, tries, made, calls, stopped, notes, wholeRounds = Infinity }: Evaluated,
): SuiteResult {
  const order = { tasks: suite.tasks.map(({ id }) => id), variants: suite.variants.map(({ name }) => name) };
  const ofTask = Map.groupBy(tries, ({ task }) => task);
  const byVariant = (a: MadeTry, b: MadeTry) =>
    order.variants.indexOf(a.variant) - order.variants.indexOf(b.variant);
  const sorted = order.tasks.flatMap((task) => ofTask.get(task)?.sort(byVariant) ?? []);
  const entries = sorted.map((each) => ({ ...each, run: each.runs[0], isExtra: each.number > wholeRounds }));
  const ofThisStart = new Set(made);
  return withoutUndefined({
    kind: "suite",
    name: suite.name,
    id,
    runs: sorted.flatMap(({ outcome, rows }) => outcome ? rows : []),
    grid: tabulate(entries, "variant", order),
    causes: [],
    tries: sorted.map(({ rows: _rows, isOutage: _isOutage, ...reported }) => reported),
    resumed: tries.filter((each) => !ofThisStart.has(each)).length,
    calls,
    ...totalSpending(made),
    stopped,
    notes: [...errorNotes(sorted), ...notes],
  });
}

export function estimateOf(orders: TryOrder[], journal: Journal, { maxCalls, maxCost }: Cap): SuiteEstimate {
  const repeat = orders.at(-1)!.number;
  const tries = orders.length - journal.earlier.filter(({ number }) => number <= repeat).length;
  const caps = withoutUndefined({ maxCalls, maxCost: maxCost === Infinity ? undefined : maxCost });
  const history = journal.history();
  if (history.length === 0) return { tries, ...caps };
  const { usage, cost } = totalSpending(history);
  const scale = tries / history.length;
  return withoutUndefined({
    tries,
    calls: Math.round(sum(history.map(({ calls }) => calls)) * scale),
    usage: usage && { input: Math.round(usage.input * scale), output: Math.round(usage.output * scale) },
    cost: cost === undefined ? undefined : cost * scale,
    ...caps,
  });
}
