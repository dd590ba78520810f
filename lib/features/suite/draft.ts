// Turns runs into a suite, so that an incident becomes a test.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import type { Member } from "../../catalog/member.ts";
import { contentOfFile } from "../../load/content.ts";
import { inputOfContent } from "../../load/input.ts";
import { HindcastError } from "../../model/error.ts";
import { asArray, asObject } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import { excerpt } from "../../model/text.ts";
import { redactValue } from "../../redact/redact.ts";
import { neutralise } from "../../render/clean.ts";
import { writing } from "../../store/files.ts";
import { displayable } from "../common/display.ts";
import { scanSet, skippedBy } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { idOfInput } from "./file/task_id.ts";
import type { SuiteDraft } from "./result.ts";
import type { Suite, SuiteTask } from "./types.ts";

const REPEAT = 5;

/** Options of {@link draftSuite}. */
export interface DraftOptions extends LoadOptions {
  /** Writes the suite to this file, which must not exist yet. */
  out?: string;
}

const draftOptions = loadOptions.extend({ out: z.string().optional() });

/** The command that `run` or `eval` recorded a run with. */
async function commandOf(member: Member): Promise<Suite["command"]> {
  if (member.own("format") !== "hindcast" || !member.log.origin.files) return undefined;
  const { main } = member.log.origin.files;
  const words = asArray(asObject(inputOfContent(main, await contentOfFile(main)).head[0]).command).map(
    String,
  );
  if (words.length === 0) return undefined;
  const [shell, flag, line] = words;
  if (words.length === 3 && shell === "/bin/sh" && flag === "-c") return line;
  // Words that a shell would read differently stay a list.
  return words.every((word) => /^[\w./:=,@+-]+$/.test(word)) ? words.join(" ") : words;
}

interface Drafted {
  task: SuiteTask;
  comment: string;
}

function draftTask(runs: [Member, string][], hitsOf: Map<string, Hit[]>, ids: Set<string>): Drafted {
  const [[{ taskId }, input]] = runs;
  const id = taskId === undefined || ids.has(String(taskId)) ? idOfInput(input) : String(taskId);
  ids.add(id);
  const members = runs.map(([member]) => member);
  const motifsIn = (chosen: Member[]) =>
    new Set(chosen.flatMap(({ key }) => hitsOf.get(key) ?? []).map(({ motif }) => motif));
  const { passed = [], other = [] } = Object.groupBy(
    members,
    ({ outcome }) => outcome?.success ? "passed" : "other",
  );
  // A mistake that a passing run of the task makes too would fail good tries.
  const noMotif = [...motifsIn(other).difference(motifsIn(passed))];
  const { id: run, outcome } = other[0] ?? passed[0];
  const ending = !outcome
    ? ""
    : outcome.success
    ? ", which passed"
    : `, which failed${outcome.reason ? `: ${outcome.reason}` : ""}`;
  return {
    task: { id, input, ...noMotif.length > 0 && { check: { noMotif } } },
    comment: `From run ${run}${ending}`,
  };
}

async function yamlOf(command: Suite["command"], drafted: Drafted[]): Promise<string> {
  const { dump } = await import("js-yaml");
  const taskLines = ({ task, comment }: Drafted) => [
    `# ${neutralise(excerpt(comment, 200))}`,
    ...dump([task], { lineWidth: -1, flowLevel: 3 }).trimEnd().split("\n"),
  ];
  return [
    "# The agent must read its task from $HINDCAST_INPUT. Read this command before you run the suite.",
    command
      ? dump({ command }, { lineWidth: -1, flowLevel: 1 }).trimEnd()
      : "command: # such as: python agent.py",
    "# Until it has a check, a try passes unless the agent crashes or a motif below fires.",
    "# check: ./check.sh",
    `repeat: ${REPEAT}`,
    "tasks:",
    ...drafted.flatMap(taskLines).map((line) => line && `  ${line}`),
    "",
  ].join("\n");
}

/**
 * Drafts a suite from runs, as `hindcast eval --from` does. Each distinct task becomes one, with a check that the
 * error-level mistakes of its runs do not come back. Secrets are removed.
 *
 * @example
 * ```ts
 * import { draftSuite } from "@hindcast/toolkit";
 *
 * const { yaml } = await draftSuite([{ role: "user", content: "Refund order 7." }]);
 * console.log(yaml);
 * ```
 */
export async function draftSuite(runs: Runs, options: DraftOptions = {}): Promise<SuiteDraft> {
  options = checkOptions(options, draftOptions);
  const { out, cwd = "." } = options;
  if (out !== undefined && existsSync(resolve(cwd, out))) {
    throw new HindcastError(`${out} exists already. Name a new file for the draft.`);
  }
  using set = await openRuns(runs, options, { whole: "each" });
  const { redact } = set.project;
  const asked = await set.map({ map: ({ task = "" }) => redact(task) });
  const usable = asked.filter(([, input]) => input.trim());
  if (usable.length === 0) {
    throw new HindcastError("None of these runs says what was asked, so there is no task to draft.");
  }
  const found = await scanSet(set, undefined, { cwd: options.cwd });
  const hitsOf = Map.groupBy(found.hits.filter(({ severity }) => severity === "error"), ({ key }) => key);
  const ids = new Set<string>();
  const byTask = Map.groupBy(
    usable,
    ([{ taskId }, input]) => taskId === undefined ? `input ${input}` : `id ${taskId}`,
  );
  const drafted = redactValue([...byTask.values()].map((runs) => draftTask(runs, hitsOf, ids)), redact);
  const command = redactValue(await commandOf(usable[0][0]), redact);
  const yaml = await yamlOf(command, drafted);
  if (out !== undefined) {
    writing(out, () => {
      mkdirSync(dirname(resolve(cwd, out)), { recursive: true });
      writeFileSync(resolve(cwd, out), yaml, { flag: "wx" });
    });
  }
  const silent = asked.filter(([, input]) => !input.trim()).map(([{ id }]) => ({
    source: id,
    reason: "it does not say what was asked.",
  }));
  const draft: SuiteDraft = {
    kind: "suite-draft",
    suite: { ...command && { command }, repeat: REPEAT, tasks: drafted.map(({ task }) => task) },
    yaml,
    ...out !== undefined && { path: out },
    skipped: [...set.skipped, ...silent, ...skippedBy(found)],
  };
  return displayable(draft, options, () => import("./view.ts"));
}
