// One start of a suite, from its file to its result.

import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { RunReader } from "../../catalog/jobs/reader.ts";
import { projectOf } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { firstNames } from "../../render/format.ts";
import { openSender } from "../../send/sender.ts";
import { inCall } from "../../store/project.ts";
import { notebookProgress } from "../common/display.ts";
import { BaselineComparison } from "./against/against.ts";
import { readSuite, type ReadySuite } from "./file/read_suite.ts";
import type { SuiteOptions } from "./options.ts";
import type { SuiteResult } from "./result.ts";
import { Checker } from "./run/checker.ts";
import { agentDigest } from "./run/agent_digest.ts";
import { Journal } from "./run/journal.ts";
import { type OpenVariant, openVariant } from "./run/open_variant.ts";
import { Watchdog } from "./run/process_groups.ts";
import { Schedule } from "./run/schedule.ts";
import { estimateOf, notesOn, resultOf } from "./summarize.ts";

const CALLS_FOR_EACH_TRY = 100;
const REPEAT_AGAINST_BASELINE = 10;
const MOST_TRIES = 1_000_000;

function chosen<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
  wanted: SuiteOptions["task"],
  noun: string,
): Item[] {
  const [names, asked] = [items.map(nameOf), [wanted ?? []].flat()];
  const unknown = asked.find((name) => !names.includes(name));
  if (unknown === undefined) {
    return asked.length ? items.filter((item) => asked.includes(nameOf(item))) : items;
  }
  throw new HindcastError(`The suite has no ${noun} "${unknown}". It has ${firstNames(names, 20)}.`);
}

async function chosenPart(source: unknown, { cwd, task, variant }: SuiteOptions): Promise<ReadySuite> {
  const suite = await readSuite(source, cwd);
  const tasks = chosen(suite.tasks, ({ id }) => id, task, "task");
  return { ...suite, tasks, variants: chosen(suite.variants, ({ name }) => name, variant, "variant") };
}

/** Everything that a start needs, opened and checked before any try is paid for. */
async function prepare(source: unknown, given: SuiteOptions, stack: AsyncDisposableStack) {
  const suite = await chosenPart(source, given);
  const { maxCalls, maxCost, concurrency, judge } = suite;
  const options: SuiteOptions = { ...withoutUndefined({ maxCalls, maxCost, concurrency, judge }), ...given };
  const { against, budget, fix, cwd = "." } = options;
  if (budget && against === undefined) {
    throw new HindcastError("A budget needs a baseline. Name one with --against.");
  }
  const { repeat = suite.repeat ?? (against === undefined ? 1 : REPEAT_AGAINST_BASELINE) } = options;
  const total = suite.tasks.length * suite.variants.length * repeat;
  if (total > MOST_TRIES) {
    throw new HindcastError(`The suite has ${total} tries, and may have a million at most.`);
  }
  const project = await projectOf(options);
  const sender = await openSender(options, total * CALLS_FOR_EACH_TRY);
  const checker = stack.use(await Checker.open(suite, options, sender));
  const notes = new Set<string>();
  const variants: OpenVariant[] = [];
  for (const variant of suite.variants) {
    variants.push(
      stack.use(await openVariant(variant, suite, { ...options, onNote: (note) => notes.add(note) })),
    );
  }
  const places = suite.tasks.flatMap((task) => variants.map((variant) => ({ task, variant })));
  const comparison = against === undefined ? undefined : await BaselineComparison.open(places, options);
  const fixPaths = [fix ?? []].flat().flatMap((each) => typeof each === "string" ? resolve(cwd, each) : []);
  const deciding = [fix, options.env, options.judge];
  const journal = new Journal(
    project.store,
    suite,
    deciding,
    () => agentDigest(suite, fixPaths),
    options.fresh,
  );
  if (journal.isOutdated) {
    notes.add("An earlier start was stopped, but files have changed since, so this one starts over.");
  }
  // A round of every task comes before any repeat, so that a suite which is stopped has seen them all.
  const orders = Array.from(
    { length: repeat },
    (_, round) => places.map((place) => ({ ...place, number: round + 1 })),
  ).flat();
  return { suite, options, repeat, project, sender, checker, notes, variants, comparison, journal, orders };
}

async function makeTries(prepared: Awaited<ReturnType<typeof prepare>>): Promise<Schedule> {
  const {
    suite,
    options,
    repeat,
    project,
    sender: { cap, concurrency },
    checker,
    comparison,
    journal,
    orders,
  } = prepared;
  const { keep, earlyStop = true, signal = new AbortController().signal, onProgress = notebookProgress() } =
    options;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hindcast-eval-")));
  if (keep) prepared.notes.add(`The folders of the tries are in ${root}`);
  await using watchdog = new Watchdog(keep ? undefined : root);
  const reader = new RunReader({ prices: project.config.prices }, () => project.secrets);
  const setting = { suite, id: journal.id, root, keep, cap, checker, reader, watchdog, signal };
  const schedule = new Schedule(setting, journal, { concurrency, total: orders.length, onProgress });
  journal.start();
  let isFinished = false;
  try {
    await (comparison && earlyStop ? comparison.run(schedule, repeat) : schedule.run(orders));
    isFinished = !schedule.stopped;
    return schedule;
  } finally {
    journal.close(isFinished);
  }
}

export async function evaluate(source: unknown, given: SuiteOptions): Promise<SuiteResult> {
  await using stack = new AsyncDisposableStack();
  const prepared = await prepare(source, given, stack);
  const { suite, options, sender, notes, variants, comparison, journal, orders } = prepared;
  const { id } = journal;
  if (options.dryRun) {
    const empty = resultOf({ suite, id, tries: [], made: [], calls: 0, notes: [...notes] });
    const estimate = estimateOf(orders, journal, sender.cap);
    return { ...empty, resumed: orders.length - estimate.tries, estimate };
  }
  const schedule = await makeTries(prepared);
  const { made, stopped } = schedule;
  const tries = orders.flatMap((order) => schedule.tryOf(order) ?? []);
  if (stopped === "cap" || stopped === "cost") notes.add(sender.cap.refusal!.message);
  const result = resultOf({
    suite,
    id,
    tries,
    made,
    stopped,
    wholeRounds: comparison?.wholeRounds,
    calls: sender.calls,
    notes: [...notesOn(made, variants), ...notes],
  });
  if (result.runs.length === 0 || stopped === "aborted") return result;
  if (result.runs.some(({ outcome }) => !outcome?.success)) {
    const { explainInSeries } = await import("../explain/explain.ts");
    const earlier = comparison?.old.past?.precedent;
    result.causes =
      (await explainInSeries(result.runs, inCall({ cwd: options.cwd }, options), earlier)).causes;
  }
  if (comparison) result.diff = await comparison.diff(result, prepared.repeat);
  return result;
}
