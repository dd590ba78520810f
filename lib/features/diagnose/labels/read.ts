import { basename, dirname, join } from "node:path";
import { contentOfFile } from "../../../load/content.ts";
import { findInFolder } from "../../../load/find.ts";
import { listFolder, statOf } from "../../../load/folder.ts";
import type { Input } from "../../../load/format.ts";
import { inputOfContent, inputOfValues } from "../../../load/input.ts";
import { readInput } from "../../../load/read.ts";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { asObject, type JsonObject } from "../../../model/json.ts";
import type { Skipped } from "../../../model/result.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { agentRxRow, type LabelledRow, labelledRow } from "./benchmarks.ts";

const AGENTRX_RUNS = /_dataset\.jsonl(?:\.gz)?$/;

/** A run whose root cause is known. */
export interface LabelledRun {
  /** The run, made from the row's task and messages alone. */
  run: Trajectory;
  /** The index of the step that is the cause; null for a run that succeeded. */
  cause: number | null;
  /** Steps that other labellers chose. Training learns from them too; scoring does not count them. */
  alternatives?: number[];
  /** The benchmark or subset that it belongs to. */
  set?: string;
  /** Runs of one group, such as one task, stay on one side of any split. */
  group?: string;
}

async function open(path: string): Promise<Input> {
  return inputOfContent(path, await contentOfFile(path));
}

function* rowsOf(input: Input, skipped: Skipped[]): Generator<{ row: JsonObject; line: number }> {
  for (const { value, line } of input.records((reason) => skipped.push({ source: input.name, reason }))) {
    for (const row of [value].flat()) yield { row: asObject(row), line };
  }
}

/** Joins the labels of `tau_retail.jsonl` to the runs of `tau_retail_dataset.jsonl` beside it. */
async function agentRxJoin({ name, stem }: Input, skipped: Skipped[]) {
  const folder = dirname(name);
  const file = listFolder(folder).files.find((file) =>
    AGENTRX_RUNS.test(file) && file.startsWith(stem.split("_")[0])
  );
  if (!file) throw new HindcastError(`it holds AgentRx labels, but ${stem}_dataset.jsonl is not beside it`);
  const rows = rowsOf(await open(join(folder, file)), skipped);
  const runs = new Map(rows.map(({ row }) => [`${row.trajectory_id}`, row]));
  return (label: JsonObject): LabelledRow => {
    const run = runs.get(`${label.trajectory_id}`) ?? runs.get(`${stem}_${label.trajectory_id}`);
    if (!run) throw new HindcastError(`${file} has no run ${label.trajectory_id}`);
    return agentRxRow(label, run);
  };
}

async function labelledRun(row: LabelledRow, id: string, set: string): Promise<LabelledRun> {
  const { task, messages, group } = row;
  const input = inputOfValues(id, [{ id: row.id ?? id, task, messages }]);
  const [run] = await Array.fromAsync(readInput(input, {}));
  const stepOf = (message: unknown) => run.steps.find(({ origin }) => origin === message)?.index;
  const cause = row.cause === null ? null : stepOf(row.cause);
  if (cause === undefined) {
    throw new HindcastError(`its label names message ${row.cause}, which it does not have`);
  }
  const alternatives = row.alternatives?.flatMap((message) => stepOf(message) ?? []);
  return { run, cause, alternatives, set: row.set ?? set, group };
}

async function* readFile(path: string, skipped: Skipped[]): AsyncGenerator<LabelledRun> {
  const input = await open(path);
  if (!input.head.length) throw new HindcastError("it holds no JSON");
  const convert = "failures" in asObject(input.head[0]) ? await agentRxJoin(input, skipped) : labelledRow;
  // A file of one run, or one named for a split, takes its set from its folder.
  const isPart = /\.json$/.test(path) || /^(?:train|test)$/.test(input.stem);
  const set = isPart ? basename(dirname(path)) : input.stem;
  for (const { row, line } of rowsOf(input, skipped)) {
    try {
      yield await labelledRun(convert(row), `${isPart ? `${set}/` : ""}${input.stem}/${line}`, set);
    } catch (error) {
      skipped.push({ source: path, reason: `line ${line}: ${messageOf(error)}` });
    }
  }
}

/** The labelled runs of a file or folder, one at a time. What cannot be read is added to `skipped`. */
export async function* readLabelled(path: string, skipped: Skipped[]): AsyncGenerator<LabelledRun> {
  const info = statOf(path);
  if (!info) throw new HindcastError(`${path}: no such file or folder.`);
  if (AGENTRX_RUNS.test(path) && "steps" in asObject((await open(path)).head[0])) {
    throw new HindcastError(
      `${path} holds AgentRx's runs. Give the file of labels beside it, or their folder.`,
    );
  }
  const files = info.isDirectory
    ? findInFolder(path, skipped).map(({ main }) => main).filter((file) => !AGENTRX_RUNS.test(file))
    : [path];
  for (const file of files) {
    try {
      yield* readFile(file, skipped);
    } catch (error) {
      skipped.push({ source: file, reason: messageOf(error) });
    }
  }
}
