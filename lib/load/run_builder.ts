import { withoutUndefined } from "../model/json.ts";
import type { Role, Step, Thread, Tool, Trajectory } from "../model/trajectory.ts";
import { failureMarker } from "./failures.ts";
import { pairResults } from "./pair_results.ts";
import { firstRequest } from "./task.ts";
import { readTextActions } from "./text_actions/text_actions.ts";
import { UnreadParts } from "./unread.ts";

/** A step before it has its number. It is in thread 0 unless it says otherwise. */
export type StepDraft = Partial<Omit<Step, "index">> & {
  role: Role;
  /** The kinds of the message's parts that were not understood, as `RunBuilder.skip` takes them. */
  unread?: string[];
  /** Set on an `assistant` whose log gave a role that is not known. `name` holds that role. */
  hasUnknownRole?: boolean;
  /** Set on a step that release 0.1 did not read, so that the step numbers it stored can be followed. */
  isNewlyRead?: boolean;
};

/** What a log says of a run as a whole. */
export interface RunFacts
  extends Omit<Trajectory, "key" | "steps" | "threads" | "tools" | "warnings" | "focus" | "formerSteps"> {
  /** Set only if no other run anywhere can have it, and it stays as the log grows. Logs that share it are one run. */
  uniqueId?: string;
  /** Set if the log says which actions were run, so that none is looked for in a reply's text. */
  statesCalls?: boolean;
}

/** Collects one run. Every format goes through it, so that steps are numbered and paired alike. */
export class RunBuilder {
  readonly steps: Step[] = [];
  readonly threads: Thread[] = [{}];
  readonly #tools = new Map<string, Tool>();
  readonly warnings: string[] = [];
  readonly #unread = new UnreadParts();
  readonly #formerSteps: number[] = [];
  #isRenumbered = false;

  readonly warn = (message: string): void => {
    this.warnings.push(message);
  };

  /**
   * Accounts for a line or a part that the reader does not understand, as in `skip(ofType("line", type), "line 7")`.
   * Each kind becomes one warning, and `finish` refuses a run that has more such parts than steps.
   */
  readonly skip = (what: string, where: string): void => this.#unread.add(what, where);

  /** Warns of a whole message or line that was left out, which counts towards a refusal as a skipped part does. */
  readonly leaveOut = (warning: string): void => {
    this.warn(warning);
    this.#unread.count();
  };

  get hasSkipped(): boolean {
    return this.#unread.total > 0;
  }

  /** Notes that release 0.1 had a step here that is not read any more. */
  noteFormerStep(): void {
    this.#formerSteps.push(-1);
    this.#isRenumbered = true;
  }

  /** The step may still be changed, until `finish`. */
  add(draft: StepDraft): Step {
    const step = numbered(draft, this.steps.length);
    this.steps.push(step);
    if (draft.unread) { for (const what of draft.unread) this.skip(what, `step ${step.index}`); }
    if (draft.hasUnknownRole) this.#unread.addSpeaker(step);
    if (draft.isNewlyRead) this.#isRenumbered = true;
    else this.#formerSteps.push(step.index);
    return step;
  }

  /** Adds the steps of one message, each with the `shared` fields that it lacks. */
  addAll(drafts: readonly StepDraft[], shared?: Partial<StepDraft>): Step[] {
    return drafts.map((draft) => this.add(shared ? { ...shared, ...withoutUndefined(draft) } : draft));
  }

  addThread(thread: Thread = {}): number {
    return this.threads.push(withoutUndefined(thread)) - 1;
  }

  /** A tool that is defined again keeps its place and takes the later definition. */
  addTools(tools: readonly Tool[]): void {
    for (const tool of tools) this.#tools.set(tool.name, tool);
  }

  finish({ id, uniqueId = "", format, task, statesCalls, ...facts }: RunFacts): Trajectory {
    this.warnings.push(...this.#unread.settle(this.steps, format));
    if (!statesCalls) readTextActions(this.steps);
    pairResults(this.steps);
    return withoutUndefined({
      id,
      // `readInput` turns this into the real key, since only it knows where the run lies.
      key: uniqueId,
      format,
      task: task || firstRequest(this.steps),
      ...facts,
      steps: this.steps.map(failureMarker(format)),
      threads: this.threads,
      tools: [...this.#tools.values()],
      warnings: this.warnings,
      formerSteps: this.#isRenumbered ? this.#formerSteps : undefined,
    });
  }
}

/**
 * Fields come in one order, so that steps share their layout in memory. Absent ones are left out, so that
 * a step equals its own JSON. Named assignments are several times faster than a loop over the keys.
 */
function numbered(draft: StepDraft, index: number): Step {
  const { thread = 0, role, text = "", toolCalls = [] } = draft;
  const step: Step = { index, thread, role, text, toolCalls };
  if (draft.origin !== undefined) step.origin = draft.origin;
  if (draft.start !== undefined) step.start = draft.start;
  if (draft.end !== undefined) step.end = draft.end;
  if (draft.parent !== undefined) step.parent = draft.parent;
  if (draft.name) step.name = draft.name;
  if (draft.toolCallId) step.toolCallId = draft.toolCallId;
  if (draft.model) step.model = draft.model;
  if (draft.provider) step.provider = draft.provider;
  if (draft.usage) step.usage = draft.usage;
  if (draft.stopReason) step.stopReason = draft.stopReason;
  if (draft.cost !== undefined) step.cost = draft.cost;
  if (draft.reasoning) step.reasoning = draft.reasoning;
  if (draft.call) step.call = draft.call;
  if (draft.decision) step.decision = draft.decision;
  if (draft.confidence !== undefined) step.confidence = draft.confidence;
  if (draft.error) step.error = draft.error;
  if (draft.injected) step.injected = true;
  if (draft.changed) step.changed = draft.changed;
  if (draft.messageId) step.messageId = draft.messageId;
  return step;
}

/** The thread for turns that the user took back from the thread `parent`. */
export function rewoundThread(parent: number): Thread {
  return { label: "rewound", parent, rewound: true };
}
