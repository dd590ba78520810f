// One try: its set-up, the agent behind a proxy of its own, and its checks.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { RunReader } from "../../../catalog/jobs/reader.ts";
import { HindcastError } from "../../../model/error.ts";
import { withoutUndefined } from "../../../model/json.ts";
import { rowOf, type RunRow } from "../../../model/listing.ts";
import { citationOf } from "../../../model/run_name.ts";
import { totalSpending } from "../../../model/summary.ts";
import type { Outcome, Trajectory } from "../../../model/trajectory.ts";
import { redactValue } from "../../../redact/redact.ts";
import { duration } from "../../../render/format.ts";
import type { Cap } from "../../../send/cap.ts";
import { SendingStopped } from "../../../send/sender.ts";
import { endOfOutput, KEPT_OUTPUT, outcomeOfCheck, whyNotStarted } from "../../record/check.ts";
import { RequestRewriter } from "../../record/live/request_rewriter.ts";
import type { RecordedRun } from "../../record/runs.ts";
import { startCapture } from "../../record/start_capture.ts";
import type { ReadySuite, Task } from "../file/read_suite.ts";
import type { Command } from "../file/schema.ts";
import type { SuiteTry } from "../result.ts";
import { SILENT_CHECK } from "../../common/check_reason.ts";
import { type Checker, Undecided } from "./checker.ts";
import type { OpenVariant } from "./open_variant.ts";
import { outageIn } from "./outage.ts";
import type { Watchdog } from "./process_groups.ts";
import { readEnd, TryProcesses } from "./try_processes.ts";

const LONGEST_ANSWER = 16 * 1024 * 1024;

/** What all tries of one start share. */
export interface TrySetting {
  suite: ReadySuite;
  /** The id of this evaluation. */
  id: string;
  /** Where each try gets a folder. */
  root: string;
  keep?: boolean;
  cap: Cap;
  checker: Checker;
  reader: RunReader;
  watchdog: Watchdog;
  signal: AbortSignal;
}

export interface TryOrder {
  task: Task;
  variant: OpenVariant;
  number: number;
}

/** A try with the rows of its runs. */
export interface MadeTry extends SuiteTry {
  rows: RunRow[];
  /** Set if it was the provider that left it with no outcome. */
  isOutage?: boolean;
}

export async function runTry(order: TryOrder, setting: TrySetting): Promise<MadeTry> {
  const folder = mkdtempSync(join(setting.root, "try-"));
  try {
    await using processes = new TryProcesses(setting.watchdog, setting.signal);
    return await new Try(order, setting, folder, processes).run();
  } finally {
    // What cannot be removed, such as a folder that the agent made read-only, must not lose the try.
    if (!setting.keep) await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

class Try {
  #facts: Partial<MadeTry> = {};
  #runs: Trajectory[] = [];
  #checks = 0;

  constructor(
    private readonly order: TryOrder,
    private readonly setting: TrySetting,
    private readonly folder: string,
    private readonly processes: TryProcesses,
  ) {}

  async run(): Promise<MadeTry> {
    const { task, variant: { name, command, plan, fixes, applied } } = this.order;
    const { suite, id, cap, reader } = this.setting;
    mkdirSync(this.#file("scratch"));
    if (suite.setup) await this.#setUp(suite.setup);
    const priceOf = reader.prices.of.bind(reader.prices);
    const { variables, onNote } = plan;
    const rewriter = new RequestRewriter({
      fixes,
      asIfRewritten: false,
      variables,
      callLimit: cap,
      priceOf,
      onNote,
    });
    // Tries run at once, so their times cannot tell a later grid which variant the others are compared with.
    const first = suite.variants.length > 1 && { firstVariant: suite.variants[0].name };
    const metadata = { suite: suite.name, variant: name, ...first, eval: id };
    const details = { ...plan.details, taskId: task.id, metadata };
    const capture = await startCapture({ ...plan, details, steer: rewriter.steer });
    const failures: unknown[] = [];
    const keepFailure = (error: unknown) => void failures.push(error);
    const status = await this.#start(command, "stdout", capture.settings, "stderr").catch(keepFailure);
    const end = Date.now();
    const recorded = await capture.finish(async (files) =>
      failures.length ? undefined : await this.#judge(status, end, rewriter, files).catch(keepFailure)
    );
    if (failures.length) throw failures[0];
    for (const fix of rewriter.changed.keys()) applied.add(fix);
    return await this.#report(recorded);
  }

  #file(name: string): string {
    return join(this.folder, name);
  }

  #start(command: Command, stdout: string, more: Record<string, string | undefined> = {}, stderr?: string) {
    const { task, variant, number } = this.order;
    const own = { HINDCAST_TRY: String(number), HINDCAST_SCRATCH: this.#file("scratch") };
    return this.processes.run(command, {
      cwd: this.setting.suite.folder,
      env: withoutUndefined({ ...variant.env, ...task.env, ...own, ...more }),
      timeout: task.timeout,
      stdout: this.#file(stdout),
      stderr: stderr && this.#file(stderr),
    });
  }

  #endOf(name: string): string {
    return endOfOutput(readEnd(this.#file(name), KEPT_OUTPUT), this.order.variant.redact);
  }

  #howItEnded(status: number | undefined): string {
    return status === undefined
      ? `was stopped at its time limit of ${duration(this.order.task.timeout)}`
      : `exited with status ${status}`;
  }

  async #setUp(setup: Command): Promise<void> {
    const status = await this.#start(setup, "setup");
    if (status === 0) return;
    const said = this.#endOf("setup");
    throw new HindcastError(
      `The set-up of ${this.order.task.id} ${this.#howItEnded(status)}${said ? `:\n${said}` : "."}`,
    );
  }

  async #read(files: string[]): Promise<void> {
    for (const main of files) {
      this.#runs.push(...await Array.fromAsync(this.setting.reader.readFiles({ main, parts: [] })));
    }
  }

  async #judge(status: number | undefined, end: number, rewriter: RequestRewriter, files: string[]) {
    const { task, variant: { command, redact } } = this.order;
    await this.#read(files);
    const stderr = status === 0 ? "" : this.#endOf("stderr");
    const answer = readEnd(this.#file("stdout"), LONGEST_ANSWER).trim() || lastReplyIn(this.#runs);
    const outage = outageIn(rewriter.liveCalls, end, status === undefined ? task.timeout : undefined);
    const error = rewriter.refusal ?? rewriter.fault ?? outage;
    const said = endOfOutput(answer.slice(-KEPT_OUTPUT), redact);
    this.#facts = { exitCode: status, answer: said || undefined, stderr: stderr || undefined, error };
    if (error) return void (this.#facts.isOutage = error === outage);

    const cwd = this.setting.suite.folder;
    const why = status && !files.length && whyNotStarted({ command, cwd, status, output: stderr }, redact);
    if (why) throw new HindcastError(`The agent could not start: ${why}`);
    const crash = { success: false, reason: `${stderr}\nThe agent ${this.#howItEnded(status)}.`.trim() };
    // A command can tell whether the work was done all the same, but a crash would meet a condition such as notCalled.
    if (status === undefined || (status !== 0 && !task.conditions.some(({ type }) => type === "run"))) {
      return crash;
    }
    try {
      const runCommand = (check: Command) => this.#check(check);
      const outcome = await this.setting.checker.decide({
        task,
        answer,
        runs: this.#runs,
        redact,
        runCommand,
      });
      // An agent that crashed before its first call gave the check nothing to find fault with.
      if (outcome.success || (outcome.reason && (status === 0 || files.length > 0))) return outcome;
      return { ...outcome, reason: status ? crash.reason : SILENT_CHECK };
    } catch (error) {
      if (!(error instanceof Undecided || error instanceof SendingStopped)) throw error;
      this.#facts.error = error.message;
    }
  }

  async #check(command: Command): Promise<Outcome> {
    const { task, variant: { redact } } = this.order;
    const [{ exchanges: _, ...run } = { steps: [] } as Partial<Trajectory>] = this.#runs;
    if (this.#checks++ === 0) writeFileSync(this.#file("run.json"), JSON.stringify(run), { mode: 0o600 });
    const name = `check-${this.#checks}`;
    const status = await this.#start(command, name, {
      HINDCAST_EXPECTED: task.expected,
      HINDCAST_OUTPUT: this.#file("stdout"),
      HINDCAST_RUN: this.#file("run.json"),
      HINDCAST_EXIT_CODE: String(this.#facts.exitCode),
    });
    // The agent's work can hang a check, as a loop hangs a test.
    if (status === undefined) return { success: false, reason: `The check ${this.#howItEnded(status)}.` };
    const output = readEnd(this.#file(name), KEPT_OUTPUT);
    return outcomeOfCheck({ command, cwd: this.setting.suite.folder, status, output }, redact);
  }

  async #report(recorded: RecordedRun[]): Promise<MadeTry> {
    const { task, variant, number } = this.order;
    const lost = recorded.find(({ path }) => !path);
    if (lost) throw new HindcastError(`Run ${lost.id} could not be saved: ${lost.failure}`);
    // A try with no call has its file only now.
    if (this.#runs.length === 0) await this.#read(recorded.map(({ path }) => path!));
    const rows = this.#runs.map((run) => {
      const { path: source, outcome } = recorded.find(({ id }) => id === run.id)!;
      return rowOf({ ...run, source, outcome });
    });
    return withoutUndefined({
      task: task.id,
      variant: variant.name,
      number,
      outcome: recorded[0]?.outcome,
      ...redactValue(this.#facts, variant.redact),
      calls: recorded.reduce((calls, run) => calls + run.calls, 0),
      ...totalSpending(rows),
      runs: rows.map(citationOf),
      folder: this.setting.keep ? this.folder : undefined,
      rows,
    });
  }
}

function lastReplyIn(runs: Trajectory[]): string {
  return runs.flatMap(({ steps }) => steps).findLast(({ role, text }) => role === "assistant" && text)?.text
    .trim() ?? "";
}
