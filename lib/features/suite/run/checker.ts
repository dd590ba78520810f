// Decides a try by its task's conditions.

import { createContext, Script } from "node:vm";
import { HindcastError } from "../../../model/error.ts";
import { withoutUndefined } from "../../../model/json.ts";
import { stepExcerpt } from "../../../model/steps.ts";
import { excerpt } from "../../../model/text.ts";
import type { Outcome, Trajectory } from "../../../model/trajectory.ts";
import type { Detector } from "../../../motif/detector.ts";
import { namedJudge } from "../../../motif/open_judge.ts";
import { type MotifOptions, openMotif } from "../../../motif/open_motifs.ts";
import type { OpenedJudge } from "../../../send/judge/judge.ts";
import type { Sender } from "../../../send/sender.ts";
import type { Condition } from "../file/conditions.ts";
import type { ReadySuite, Task } from "../file/read_suite.ts";
import type { Command } from "../file/schema.ts";

const PATTERN_TIME_LIMIT_MS = 2000;
const [JUDGED_TEXT, JUDGED_STEPS] = [16_000, 100];

/** A check that could not decide this try. Others may still be decided. */
export class Undecided extends HindcastError {}

/** What a try left for its checks. */
export interface Evidence {
  task: Task;
  answer: string;
  runs: Trajectory[];
  redact(text: string): string;
  runCommand(command: Command): Promise<Outcome>;
}

const passUnless = (reason: string | false | undefined): Outcome =>
  reason ? { success: false, reason } : { success: true };

/** An answer is untrusted, and can make a pattern backtrack for ever. */
function matches(pattern: RegExp, answer: string): boolean {
  try {
    return new Script("test()").runInContext(createContext({ test: () => pattern.test(answer) }), {
      timeout: PATTERN_TIME_LIMIT_MS,
    });
  } catch {
    throw new Undecided(`The pattern ${pattern} took over ${PATTERN_TIME_LIMIT_MS / 1000} s on the answer.`);
  }
}

export class Checker implements AsyncDisposable {
  #motifs = new Map<string, Detector>();
  #judge?: OpenedJudge;

  /** A motif or a judge that is missing is an error here, before any try is paid for. */
  static async open({ tasks, folder }: ReadySuite, options: MotifOptions, sender: Sender): Promise<Checker> {
    await using stack = new AsyncDisposableStack();
    const checker = stack.use(new Checker());
    const conditions = tasks.flatMap(({ conditions }) => conditions);
    for (const name of new Set(conditions.flatMap((each) => each.type === "noMotif" ? each.text : []))) {
      checker.#motifs.set(name, await openMotif(name, { ...options, cwd: folder }, sender));
    }
    if (conditions.some(({ type }) => type === "judge")) {
      checker.#judge = await namedJudge(options, sender);
      if (!checker.#judge) {
        throw new HindcastError(
          'A "judge" check needs a judge. Give the suite "judge: provider:model", or use --judge.',
        );
      }
    }
    stack.move();
    return checker;
  }

  async decide(evidence: Evidence): Promise<Outcome> {
    const outcomes: Outcome[] = [];
    for (const condition of evidence.task.conditions) {
      if (condition.type === "judge" && outcomes.some(({ success }) => !success)) break;
      outcomes.push(await this.#test(condition, evidence));
    }
    const failed = outcomes.filter(({ success }) => !success);
    const reasons = (failed.length ? failed : outcomes).flatMap(({ reason }) => reason ?? []);
    const scores = Object.assign({}, ...outcomes.map(({ scores }) => scores));
    return withoutUndefined({
      success: failed.length === 0,
      reward: outcomes.find(({ reward }) => reward !== undefined)?.reward,
      reason: reasons.join("\n") || undefined,
      scores: Object.keys(scores).length ? scores : undefined,
    });
  }

  async #test(condition: Condition, evidence: Evidence): Promise<Outcome> {
    const { answer, runs, redact } = evidence;
    const quote = (text: string) => `"${excerpt(redact(text), 120)}"`;
    const wrong = (fault: string) =>
      `The answer ${fault}: ${answer ? quote(answer) : "it is empty"}.`.replace(/(?<=[.!?…]")\.$/, "");
    const callOf = (tool: string) =>
      runs.flatMap(({ steps }) => steps).find(({ toolCalls }) => toolCalls.some(({ name }) => name === tool));
    if (condition.type === "run") return await evidence.runCommand(condition.command);
    if (condition.type === "matches") {
      const pattern = new RegExp(condition.source, condition.flags);
      return passUnless(!matches(pattern, answer) && wrong(`does not match ${pattern}`));
    }
    const { type, text } = condition;
    if (type === "equals") return passUnless(answer !== text.trim() && wrong(`is not ${quote(text)}`));
    if (type === "contains") return passUnless(!answer.includes(text) && wrong(`lacks ${quote(text)}`));
    if (type === "notContains") return passUnless(answer.includes(text) && wrong(`contains ${quote(text)}`));
    if (type === "judge") return await this.#ask(text, evidence);
    if (type === "called") return passUnless(!callOf(text) && `The tool ${text} was never called.`);
    // An agent whose calls go around the proxy would meet the other two whatever it did.
    if (runs.length === 0) {
      throw new Undecided(`No call was recorded, so "${type}: ${text}" cannot be checked.`);
    }
    if (type === "notCalled") {
      return passUnless(callOf(text) && `The tool ${text} was called, at step ${callOf(text)!.index}.`);
    }
    const found = await Promise.all(runs.map((run) => this.#motifs.get(text)!.scan(run)));
    const [[hit], [error]] = [found.flatMap(({ hits }) => hits), found.flatMap(({ errors }) => errors)];
    if (error && !hit) throw new Undecided(`The motif ${error.motif} failed: ${error.message}`);
    return passUnless(hit && `${hit.motif} fired at step ${hit.step}: ${hit.note}`);
  }

  async #ask(question: string, { task, answer, runs }: Evidence): Promise<Outcome> {
    const judge = this.#judge!;
    const cut = (text: string) =>
      text.length > JUDGED_TEXT
        ? `${text.slice(0, JUDGED_TEXT / 2)} […] ${text.slice(-JUDGED_TEXT / 2)}`
        : text;
    const steps = runs.flatMap(({ steps }) => steps).filter(({ role }) => role !== "system").slice(
      -JUDGED_STEPS,
    )
      .map((step) => `${step.role}: ${stepExcerpt(step, 400)}`);
    const [input, said] = [task.input, answer].map((text) => cut(judge.redact(text)).toWellFormed());
    const data = withoutUndefined({ task: input, expected: task.expected, steps, answer: said });
    const { value, faults } = await judge.ask(data, { check: { ask: question } });
    if (!value) throw new Undecided(`The judge gave no answer: ${faults.join("; ")}`);
    return passUnless(value.check < 0.5 && `The judge said no to: ${excerpt(question, 200)}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#motifs.values().map((detector) => detector[Symbol.asyncDispose]()));
  }
}
