// One start of a suite, from its file to its result.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { RunReader } from "../../catalog/jobs/reader.ts";
import { projectOf } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { firstNames } from "../../render/format.ts";
import { openSender } from "../../send/sender.ts";
import { notebookProgress } from "../common/display.ts";
import { readSuite, type ReadySuite } from "./file/read_suite.ts";
import type { SuiteOptions } from "./options.ts";
import type { SuiteResult } from "./result.ts";
import { Checker } from "./run/checker.ts";
import { codeStamp } from "./run/code_stamp.ts";
import { Journal } from "./run/journal.ts";
import { type OpenVariant, openVariant } from "./run/open_variant.ts";
import { Watchdog } from "./run/process_groups.ts";
import type { TryOrder } from "./run/run_try.ts";
import { Schedule } from "./run/schedule.ts";
import { estimateOf, notesOn, resultOf } from "./summarize.ts";

const CALLS_FOR_EACH_TRY = 100;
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

export async function evaluate(source: unknown, given: SuiteOptions): Promise<SuiteResult> {
  const suite = await chosenPart(source, given);
  const { maxCalls, maxCost, concurrency, judge } = suite;
  const options: SuiteOptions = { ...withoutUndefined({ maxCalls, maxCost, concurrency, judge }), ...given };
  const { repeat = suite.repeat ?? 1, keep, signal = new AbortController().signal } = options;
  const total = suite.tasks.length * suite.variants.length * repeat;
  if (total > MOST_TRIES) {
    throw new HindcastError(`The suite has ${total} tries, and may have a million at most.`);
  }
  const project = await projectOf(options);
  const sender = await openSender(options, total * CALLS_FOR_EACH_TRY);
  const notes = new Set<string>();

  await using stack = new AsyncDisposableStack();
  const checker = stack.use(await Checker.open(suite, options, sender));
  const variants: OpenVariant[] = [];
  for (const variant of suite.variants) {
    variants.push(
      stack.use(await openVariant(variant, suite, { ...options, onNote: (note) => notes.add(note) })),
    );
  }
  const fixPaths = [options.fix ?? []].flat().flatMap((fix) =>
    typeof fix === "string" ? resolve(options.cwd ?? ".", fix) : []
  );
  const deciding = [options.fix, options.env, options.judge];
  const journal = new Journal(
    project.store,
    suite,
    deciding,
    () => codeStamp(suite, fixPaths),
    options.fresh,
  );
  if (journal.isOutdated) {
    notes.add("An earlier start was stopped, but files have changed since, so this one started over.");
  }
  // A round of every task comes before any repeat, so that a suite which is stopped has seen them all.
  const orders = Array.from(
    { length: repeat },
    (_, round) =>
      suite.tasks.flatMap((task) =>
        variants.map((variant): TryOrder => ({ task, variant, number: round + 1 }))
      ),
  ).flat();
  const base = { suite, id: journal.id, calls: 0, made: [], notes: [...notes] };
  if (options.dryRun) {
    return { ...resultOf({ ...base, tries: [] }), estimate: estimateOf(orders, journal, sender.cap) };
  }

  const root = realpathSync(mkdtempSync(join(tmpdir(), "hindcast-eval-")));
  if (keep) notes.add(`The folders of the tries are in ${root}`);
  const watchdog = stack.use(new Watchdog(keep ? undefined : root));
  if (!keep && Deno.build.os === "windows") stack.defer(() => rmSync(root, { recursive: true, force: true }));
  const reader = new RunReader({ prices: project.config.prices }, () => project.secrets);
  const setting = { suite, id: journal.id, root, keep, cap: sender.cap, checker, reader, watchdog, signal };
  const { onProgress = notebookProgress() } = options;
  const schedule = new Schedule(setting, journal, { concurrency: sender.concurrency, total, onProgress });
  journal.start();
  let isFinished = false;
  try {
    await schedule.run(orders);
    isFinished = !schedule.stopped;
  } finally {
    journal.close(isFinished);
  }
  const { made, stopped } = schedule;
  const tries = orders.flatMap((order) => schedule.tryOf(order) ?? []);
  const capNote = (stopped === "cap" || stopped === "cost") && sender.cap.refusal?.message;
  const said = [...capNote ? [capNote] : [], ...notesOn(made, variants), ...notes];
  return resultOf({ ...base, tries, made, stopped, calls: sender.calls, notes: said });
}
