// How every public function takes its motifs.

import process from "node:process";
import { builtinMotifs } from "../../motifs/mod.ts";
import type { IsolationOptions } from "../isolate/sandbox.ts";
import { HindcastError, messageOf } from "../model/error.ts";
import { isObject } from "../model/json.ts";
import type { Motif } from "../model/motif.ts";
import type { Skipped } from "../model/result.ts";
import type { Thresholds } from "../model/thresholds.ts";
import type { Judge, OpenedJudge } from "../send/judge/judge.ts";
import { batchNamed } from "../send/judge/names.ts";
import type { JudgeOptions } from "../send/judge/open.ts";
import type { Sender } from "../send/sender.ts";
import { configOf } from "../store/config.ts";
import { type ProjectOptions, storeFolder } from "../store/project.ts";
import { isName, storedUserFile, type UserFile, userFileAt, userNames } from "../store/user_files.ts";
import { isDeclarative } from "./declarative/is_declarative.ts";
import type { DeclarativeMotif } from "./declarative/types.ts";
import { checkMotif, type Detector, localDetector } from "./detector.ts";
import { fileRecipe, openRecipe } from "./recipe.ts";
import { infoOf, type MotifError, type MotifInfo } from "./scan_run.ts";
import { type RunScan, type ScanResult, summarizeScan } from "./summary.ts";

/** A motif as an object, by the name of a bundled or saved one, or by the path of its file or folder. */
export type MotifSource = Motif | DeclarativeMotif | string;

/** Options of any function that runs motifs. */
export interface MotifOptions extends JudgeOptions, IsolationOptions {
  /** Answers the motifs that are asked in words: `typesafe`, an LLM as `provider:model`, or your own. */
  judge?: string | Judge;
}

/** Motifs that are ready to run. */
export interface MotifSet extends AsyncDisposable {
  detectors: Detector[];
  /** What answers those that are asked in words. */
  judge?: OpenedJudge;
  /** The scan's result, with the motifs that could not run and what the judge spent. */
  summarize(scans: RunScan[], skipped: Skipped[]): ScanResult;
}

class UnknownMotif extends HindcastError {}

export class NeedsJudge extends HindcastError {
  constructor(readonly info: MotifInfo) {
    super(
      `${info.name} asks a question in words, which only a judge can answer. Give --judge provider:model.`,
    );
  }
}

/** A user's motif takes the place of a bundled one of the same name. */
export function findMotif(name: string, options: ProjectOptions): UserFile | Motif {
  const saved = isName(name) ? storedUserFile(storeFolder(options), "motif", name) : undefined;
  const found = saved ?? builtinMotifs.find((motif) => motif.name === name) ??
    userFileAt(options.cwd ?? process.cwd(), "motif", name);
  if (found) return found;
  throw new UnknownMotif(`There is no motif "${name}", by name or by path. See them with: hindcast motif ls`);
}

/** A motif as data or as code, with nothing run or asked yet. */
async function resolveMotif(
  source: MotifSource,
  options: ProjectOptions,
): Promise<Motif | DeclarativeMotif | UserFile> {
  if (typeof source === "string") {
    const found = findMotif(source, options);
    if ("detect" in found || !/\.ya?ml$/.test(found.path)) return found;
    const declared = (await import("./declarative/schema.ts")).readMotifYaml(found);
    if (!declared.use) return declared;
    throw new HindcastError(`${found.path}: a saved motif cannot use another. Name ${declared.use} itself.`);
  }
  const isDeclared = isObject(source) && !("detect" in source) && isDeclarative(source);
  if (!isDeclared) return checkMotif(source);
  const declared = (await import("./declarative/schema.ts")).checkDeclarative(source as DeclarativeMotif);
  return declared.use ? resolveMotif(declared.use, options) : declared;
}

/** The config's judge is not used: a cloned project could otherwise make a plain scan spend money. */
async function givenJudge(options: MotifOptions, beside?: Sender): Promise<OpenedJudge | undefined> {
  return options.judge ? (await import("./open_judge.ts")).namedJudge(options, beside) : undefined;
}

async function openWith(
  source: MotifSource,
  options: MotifOptions,
  judge: OpenedJudge | undefined,
  thresholds: Thresholds | undefined,
  assumesYes = false,
): Promise<Detector> {
  const motif = await resolveMotif(source, options);
  if ("detect" in motif) {
    return builtinMotifs.includes(motif)
      ? openRecipe({ bundled: motif.name, thresholds }, options)
      : localDetector(motif);
  }
  if ("path" in motif) return openRecipe(fileRecipe(motif), options);
  if (!motif.question) return openRecipe({ declared: motif }, options);
  const compiled = (await import("./declarative/compile.ts")).compileMotif(motif);
  if (!judge) throw new NeedsJudge(infoOf(compiled));
  if (assumesYes) return localDetector(compiled);
  const { wordedDetector } = await import("./declarative/worded.ts");
  return { ...wordedDetector(compiled, motif.question, judge), declared: motif };
}

/** In an experiment, a judge shares the cap of `replays`, and a dry run assumes that it would answer yes. */
export async function openMotif(
  source: MotifSource,
  options: MotifOptions,
  replays?: Sender,
): Promise<Detector> {
  const judge = await givenJudge(options, replays);
  const { thresholds } = await configOf(options);
  if (replays && judge && batchNamed(judge.name) && "question" in await resolveMotif(source, options)) {
    throw new HindcastError(
      "A batch cannot judge replayed replies, which are new each time. Name a judge that answers at once.",
    );
  }
  return openWith(source, options, judge, thresholds, replays && options.dryRun);
}

/** The default of every function that takes motifs: the bundled ones and the project's own, less the disabled. */
export async function projectMotifs(options: ProjectOptions = {}): Promise<string[]> {
  const store = storeFolder(options);
  const { disabledMotifs = [] } = await configOf(options);
  const names = new Set([...builtinMotifs.map(({ name }) => name), ...userNames(store, "motif")]);
  return [...names].filter((name) => !disabledMotifs.includes(name));
}

/** Among several motifs, a file that does not load is an error row; any other fault is the caller's, and throws. */
export async function openMotifs(
  given: MotifSource | readonly MotifSource[] | undefined,
  options: MotifOptions,
  thresholds?: Thresholds,
): Promise<MotifSet> {
  const sources = [...new Set([given ?? await projectMotifs(options)].flat())];
  const [judge, config] = await Promise.all([givenJudge(options), configOf(options)]);
  const opened = await Promise.allSettled(
    sources.map((source) => openWith(source, options, judge, thresholds ?? config.thresholds)),
  );
  await using stack = new AsyncDisposableStack();
  const detectors = opened.flatMap((result) =>
    result.status === "fulfilled" ? [stack.use(result.value)] : []
  );
  const broken: MotifError[] = [];
  const unasked: Skipped[] = [];
  for (const [index, result] of opened.entries()) {
    if (result.status === "fulfilled") continue;
    const [motif, { reason }] = [sources[index], result];
    const isAlone = given && sources.length === 1;
    if (typeof motif !== "string" || isAlone || reason instanceof UnknownMotif) throw reason;
    if (reason instanceof NeedsJudge) unasked.push({ source: `motif ${motif}`, reason: reason.message });
    else broken.push({ motif, message: messageOf(reason) });
  }
  const infos = detectors.map(({ info }) => info);
  const twice = infos.find(({ name }, index) => infos.findIndex((info) => info.name === name) !== index);
  if (twice) {
    throw new HindcastError(`Two motifs are named ${twice.name}, so their hits could not be told apart.`);
  }
  const kept = stack.move();
  return {
    detectors,
    judge,
    summarize: (scans, skipped) => ({
      ...summarizeScan(scans, infos, [...unasked, ...skipped], broken),
      ...judge && { judge: { name: judge.name, dryRun: judge.dryRun, ...judge.spending() } },
    }),
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
