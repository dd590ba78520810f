// The types of the options that several public functions share. Each function adds its own.

import type { ChapterizeOptions } from "../diagnose/chapterize.ts";
import {
  aBoolean,
  aFunction,
  anObject,
  aNumber,
  aString,
  instanceOf,
  listOf,
  oneOf,
  type OptionType,
  type OptionTypes,
  patterns,
  recordOf,
} from "../../model/option_check.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import type { ProjectOptions } from "../../store/project.ts";
import type { CaptureOptions } from "../record/record.ts";
import type { GateOptions } from "../gate/ci.ts";
import type { SummaryOptions } from "../diff/sides.ts";
import type { ExamineOptions } from "../diagnose/diagnose.ts";
import type { RowOptions } from "../export/rows.ts";
import type { PlayingOptions } from "../record/live/options.ts";
import type { LoadOptions } from "../load/load.ts";
import type { ExperimentOptions } from "../replay/experiment.ts";
import type { SamplingOptions } from "../replay/open_sampler.ts";
import type { ShowOptions } from "../report/show.ts";
import type { ScanOptions } from "../scan/scan.ts";

export const strings: OptionType = listOf("strings", aString);
export const objects: OptionType = listOf("objects", anObject);
export const aCommand: OptionType = oneOf(aString, strings);
export const aSignal: OptionType = instanceOf("an AbortSignal", AbortSignal);
export const someRuns: OptionType = oneOf(aString, {
  name: "runs",
  accepts: (value) => typeof value === "object",
});
export const aNameOrObject: OptionType = oneOf(aString, anObject);
export const someStages: OptionType = recordOf("functions", aFunction);
const namesOrObjects = oneOf(aNameOrObject, listOf("them", aNameOrObject));

export const PROJECT: OptionTypes<ProjectOptions> = { cwd: aString };

export const LOAD: OptionTypes<LoadOptions> = {
  ...PROJECT,
  onProgress: aFunction,
  turn: aNumber,
  from: aNumber,
  to: aNumber,
  score: aString,
  since: oneOf(aString, instanceOf("a Date", Date)),
  limit: aNumber,
  failed: aBoolean,
};

export const ISOLATION: OptionTypes<IsolationOptions> = { timeLimit: aNumber, onLog: aFunction };

export const CHAPTERS: OptionTypes<ChapterizeOptions> = { tokens: aNumber, overlap: aNumber };

const SENDING = {
  ...PROJECT,
  baseUrl: aString,
  apiKey: aString,
  fetch: aFunction,
  maxCalls: aNumber,
  concurrency: aNumber,
  dryRun: aBoolean,
  signal: aSignal,
};

export const JUDGE: OptionTypes<JudgeOptions> = { ...SENDING, judge: aString, cache: aBoolean };

export const SCAN: OptionTypes<ScanOptions> = { ...LOAD, ...JUDGE, ...ISOLATION };

export const MOTIFS: OptionTypes<{ motifs: unknown }> = { motifs: namesOrObjects };

export const SUMMARY: OptionTypes<SummaryOptions> = { ...SCAN, ...MOTIFS, thresholds: anObject };

export const GATE: OptionTypes<GateOptions> = { ...PROJECT, failOn: aString, strict: aBoolean };

export const SHOW: OptionTypes<ShowOptions> = { ...PROJECT, text: aBoolean };

export const ROWS: OptionTypes<RowOptions> = { ...LOAD, ...SHOW };

export const EXAMINE: OptionTypes<ExamineOptions> = { ...JUDGE, ...CHAPTERS, ...LOAD, force: aBoolean };

export const SAMPLING: OptionTypes<SamplingOptions> = {
  ...SENDING,
  model: aString,
  onProgress: aFunction,
  like: someRuns,
  system: aString,
  tools: objects,
  save: aBoolean,
};

export const EXPERIMENT: OptionTypes<ExperimentOptions> = {
  ...SAMPLING,
  ...LOAD,
  ...JUDGE,
  ...ISOLATION,
  fixes: namesOrObjects,
  samples: aNumber,
  healthySamples: aNumber,
  annotatedOnly: aBoolean,
  seed: aNumber,
};

export const CAPTURE: OptionTypes<CaptureOptions> = {
  ...PROJECT,
  hints: namesOrObjects,
  fixes: namesOrObjects,
  task: aString,
  env: recordOf("strings", oneOf(aString, aNumber, aBoolean)),
  endpoints: strings,
  intercept: oneOf(aBoolean, strings),
  split: aString,
  port: aNumber,
  host: aString,
  token: aString,
  onNote: aFunction,
};

export const PLAYING: OptionTypes<PlayingOptions> = {
  ignore: patterns,
  setup: aCommand,
  maxCalls: aNumber,
};
