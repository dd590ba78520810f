import { append } from "./append.ts";
import type { Past, PastCall, Tracker } from "./motif.ts";
import { callKey } from "./steps.ts";
import type { Metadata, Role, Step, Tool, ToolCall, Trajectory } from "./trajectory.ts";

type OpenCall = ToolCall & { step: Step; result?: Step };
type Tracked = { tracker: object; state: unknown; seen: number; takesCall: boolean };
type RunContext =
  & Pick<Trajectory, "task" | "taskId" | "metadata" | "tools">
  & Partial<Pick<Trajectory, "threads">>;

/** A tracker that reads only the steps. The bundled motifs use it, which spares a scan the index of calls. */
export class StepTracker<State> implements Tracker<State> {
  readonly start: () => State;
  readonly add: (state: State, step: Step) => void;

  constructor(start: () => State, add: (state: State, step: Step) => void) {
    this.start = start;
    this.add = add;
  }
}

/** A Past that grows by one step at a time, and builds each index only when a motif first asks for it. */
class GrowingPast implements Past {
  readonly steps: Step[] = [];
  readonly run: Past;
  /** The tools of this thread, once a step has said that they differ from the run's. */
  offered: readonly Tool[] | undefined;
  #context: RunContext;
  #lastByRole: Partial<Record<Role, Step>> = {};
  /** How many steps the indexes of calls hold; -1 until a motif asks about calls. */
  #callsIndexed = -1;
  #calls: OpenCall[] = [];
  #byId = new Map<string, OpenCall>();
  #byTool = new Map<string, OpenCall[]>();
  #byInput = new Map<string, OpenCall[]>();
  #inputsIndexed = 0;
  #answered = new Map<Step, OpenCall>();
  #tracked = new Map<object, Tracked>();
  #lastTracked: Tracked | undefined;

  constructor(context: RunContext, run?: Past) {
    this.run = run ?? this;
    this.#context = context;
  }

  get task(): string | undefined {
    return this.#context.task;
  }

  get taskId(): string | undefined {
    return this.#context.taskId;
  }

  get metadata(): Metadata | undefined {
    return this.#context.metadata;
  }

  get tools(): readonly Tool[] {
    return this.offered ?? this.#context.tools;
  }

  add(step: Step): void {
    this.steps.push(step);
    this.#lastByRole[step.role] = step;
    // A motif may hold a call, and expects its result to arrive.
    if (this.#callsIndexed >= 0) this.#indexCalls();
  }

  #indexCalls(): void {
    for (let at = Math.max(0, this.#callsIndexed); at < this.steps.length; at++) {
      const step = this.steps[at];
      const answered = step.toolCallId === undefined ? undefined : this.#byId.get(step.toolCallId);
      if (answered) {
        answered.result = step;
        this.#answered.set(step, answered);
      }
      for (const { id, name, input } of step.toolCalls) {
        const call = { id, name, input, step, result: undefined };
        this.#calls.push(call);
        this.#byId.set(id, call);
        append(this.#byTool, name, call);
      }
    }
    this.#callsIndexed = this.steps.length;
  }

  last(role?: Role): Step | undefined {
    return role ? this.#lastByRole[role] : this.steps.at(-1);
  }

  calls(tool?: string): readonly PastCall[] {
    this.#indexCalls();
    return tool === undefined ? this.#calls : this.#byTool.get(tool) ?? [];
  }

  identical(call: ToolCall): readonly PastCall[] {
    this.#indexCalls();
    while (this.#inputsIndexed < this.#calls.length) {
      const earlier = this.#calls[this.#inputsIndexed++];
      append(this.#byInput, callKey(earlier), earlier);
    }
    return this.#byInput.get(callKey(call)) ?? [];
  }

  callOf(result: Step): OpenCall | undefined {
    if (result.toolCallId === undefined) return undefined;
    this.#indexCalls();
    return this.#answered.get(result) ?? this.#byId.get(result.toolCallId);
  }

  track<State>(tracker: Tracker<State>): State {
    const entry = this.#lastTracked;
    // Most motifs of a step ask one tracker, which is up to date after the first.
    if (entry?.tracker === tracker && entry.seen === this.steps.length) return entry.state as State;
    return this.#catchUp(tracker);
  }

  #catchUp<State>(tracker: Tracker<State>): State {
    let entry = this.#tracked.get(tracker);
    if (!entry) {
      entry = { tracker, state: tracker.start(), seen: 0, takesCall: !(tracker instanceof StepTracker) };
      this.#tracked.set(tracker, entry);
    }
    const state = entry.state as State;
    if (entry.takesCall) this.#indexCalls();
    while (entry.seen < this.steps.length) {
      const step = this.steps[entry.seen++];
      tracker.add(state, step, entry.takesCall ? this.#answered.get(step) : undefined);
    }
    this.#lastTracked = entry;
    return state;
  }
}

/** The pasts of all threads of a run, as its steps go by. */
export class RunPasts {
  #context: RunContext;
  #whole: GrowingPast;
  #threads = new Map<number, GrowingPast>();

  constructor(context: RunContext) {
    this.#context = context;
    this.#whole = new GrowingPast(context);
  }

  /** The past that `step` is tested against, with the tools that were on offer to it. */
  before(step: Pick<Step, "thread" | "changed">): Past {
    const past = this.#thread(step.thread);
    const offered = step.changed?.tools;
    if (offered) past.offered = this.#context.tools.filter((tool) => offered.includes(tool.name));
    return past;
  }

  add(step: Step): void {
    this.before(step);
    this.#thread(step.thread).add(step);
    this.#whole.add(step);
  }

  /** A rewound branch is left out, since it was broken off and did not end. */
  threads(): Iterable<Past> {
    return [...this.#threads].filter(([index]) => !this.#context.threads?.[index]?.rewound).map(([, past]) =>
      past
    );
  }

  #thread(index: number): GrowingPast {
    let past = this.#threads.get(index);
    if (past) return past;
    this.#threads.set(index, past = new GrowingPast(this.#context, this.#whole));
    // Turns that were rewound went on from the conversation so far.
    const { rewound, parent = 0 } = this.#context.threads?.[index] ?? {};
    if (rewound && parent !== index) {
      for (const step of this.#threads.get(parent)?.steps ?? []) past.add(step);
    }
    return past;
  }
}

export function pastsBefore(run: Trajectory, index: number): RunPasts {
  const pasts = new RunPasts(run);
  for (const step of run.steps.slice(0, index)) pasts.add(step);
  return pasts;
}
