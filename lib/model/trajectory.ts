/** One run of an agent, whether it was captured, imported or traced. */
export interface Trajectory {
  /** For people: the log's own id, else a name made from its file. It is unique within one result. */
  id: string;
  /** For all that is stored or linked. It is the same whatever is loaded with the run, and while the run grows. */
  key: string;
  /** What its recorder called it, as with `X-Hindcast-Run`. */
  name?: string;
  /** The format that it was read from, such as `claude-code`. */
  format: string;
  /** The file or URL that it was read from. */
  source?: string;
  /** What the agent was asked. */
  task?: string;
  /** Joins the runs of one task across sets. */
  taskId?: string;
  /** Whether the task was done, where that is known. */
  outcome?: Outcome;
  /** Facts to filter and group by, such as `agent`, `domain`, `version`, `user` and `ended`. */
  metadata?: Metadata;
  /** Everything that happened. `steps[i].index` is always `i`. */
  steps: Step[];
  /** The conversations in the run, indexed by `Step.thread`. */
  threads: Thread[];
  /** Every tool definition seen; empty if the log has none. */
  tools: Tool[];
  /** Whatever was skipped while loading, with its line. */
  warnings: string[];
  /** Tokens and cost for the whole run, from logs that have them only as totals. */
  totals?: { usage?: Usage; cost?: number };
  /** The run and step that this one was forked from. */
  forkedFrom?: { trajectory: string; key?: string; step: number };
  /** What crossed the wire for each captured step, packed as in the run file. `requestAt`, replay and playback read it. */
  exchanges?: Record<number, unknown>;
  /** Where release 0.1 numbered the steps otherwise: the index that each of its steps has now, or -1. */
  formerSteps?: number[];
  /** The part that analyses and views keep to. All steps stay, so that numbers do not change. */
  focus?: StepRange;
}

/** Facts about a run, by name. */
export type Metadata = Record<string, string | number | boolean>;

/** How a run ended. */
export interface Outcome {
  /** Whether the task was done. */
  success: boolean;
  /** The score behind `success`, where there is one. */
  reward?: number;
  /** Why, in the check's own words. */
  reason?: string;
  /** Further scores, by name. */
  scores?: Record<string, number>;
}

/** One conversation within a run: the main agent or a sub-agent. */
export interface Thread {
  /** The agent's name, set only on an exact signal. */
  label?: string;
  /** The thread that started this one. */
  parent?: number;
  /** Set on turns that the user took back. The model did not see them again, but their tokens count. */
  rewound?: boolean;
}

/** A tool as it was offered to the model. */
export interface Tool {
  /** The name that calls use. */
  name: string;
  /** What the model was told about it. */
  description?: string;
  /** The JSON Schema of its input. */
  parameters?: unknown;
}

/** Who a step comes from. A `span` is a timed part of the agent's code, or a recorded decision. */
export type Role = "system" | "user" | "assistant" | "tool" | "span";

/** One thing that happened. All roles share one shape, so that a motif never has to narrow a union. */
export interface Step {
  /** The step's number, the same in every view and annotation. */
  index: number;
  /** Its place in `Trajectory.threads`. */
  thread: number;
  /** Its position in the imported message list. */
  origin?: number;
  /** Who it comes from. */
  role: Role;
  /** The speaker, tool or span. */
  name?: string;
  /** Visible text only; media becomes a placeholder. */
  text: string;
  /** The model's reasoning, or its summary. */
  reasoning?: string;
  /** The calls that the agent runs, not those that the provider runs. */
  toolCalls: ToolCall[];
  /** On a tool result, the call that it answers. */
  toolCallId?: string;
  /** A recorded decision. Those derived from tool calls are computed on demand. */
  decision?: Decision;
  /** How sure the model was of its choice, from 0 to 1, where log-probabilities were recorded. */
  confidence?: number;
  /** The tokens of this model call. */
  usage?: Usage;
  /** Set on every captured reply, failed ones too. */
  call?: CapturedCall;
  /** The provider's id for the reply, in logs that can copy a reply into another file. */
  messageId?: string;
  /** The model that replied. */
  model?: string;
  /** The host that served the reply, where a gateway such as OpenRouter names it. */
  provider?: string;
  /** Why the reply ended, in the provider's own word. */
  stopReason?: string;
  /** US dollars; absent when unknown. */
  cost?: number;
  /** The index of the enclosing span. */
  parent?: number;
  /** Milliseconds since the Unix epoch. */
  start?: number;
  /** Milliseconds since the Unix epoch; absent while unfinished. */
  end?: number;
  /** Set if the step failed: the log says so, or a tool result's text shows it. It holds the reason. */
  error?: string;
  /** Marks text in a person's or model's place that the agent's harness wrote, such as a compaction summary. */
  injected?: boolean;
  /** The system prompt or tool names from this step on, where they differ from what its thread had before. */
  changed?: { system?: string; tools?: string[] };
}

/** A model's request that the agent run a tool. */
export interface ToolCall {
  /** Matches the result's `toolCallId`. Some logs reuse ids: a result answers the nearest call before it. */
  id: string;
  /** The tool. */
  name: string;
  /** The parsed arguments, or their text if that is not JSON. */
  input: unknown;
  /** Set if the model wrote it into the reply's text, and got the result in the user's name. */
  inText?: boolean;
}

/** A choice among known options. */
export interface Decision {
  /** What was being decided. */
  name: string;
  /** What could have been chosen. */
  options: string[];
  /** What was chosen. */
  chosen: string;
  /** From 0 to 1. */
  confidence?: number;
}

/** Token counts, alike for every provider. */
export interface Usage {
  /** All prompt tokens, cached ones included. */
  input: number;
  /** All generated tokens, reasoning included. */
  output: number;
  /** The part of `input` that was read from a cache. */
  cacheRead?: number;
  /** The part of `input` that was written to a cache. */
  cacheWrite?: number;
  /** The part of `cacheWrite` that is kept for an hour, at a higher price. */
  cacheWriteHour?: number;
  /** The part of `output` that was reasoning. */
  reasoning?: number;
  /** The part of `input` that was audio. */
  audioInput?: number;
  /** The part of `input` that was images. */
  imageInput?: number;
  /** The part of `input` that was video. */
  videoInput?: number;
  /** The part of `cacheRead` that was audio. */
  audioCacheRead?: number;
  /** The part of `cacheRead` that was images. */
  imageCacheRead?: number;
  /** The part of `output` that was audio. */
  audioOutput?: number;
  /** The part of `output` that was images. */
  imageOutput?: number;
  /** The part of `output` that was video. */
  videoOutput?: number;
  /** How many web searches the provider ran, and charges for. */
  webSearches?: number;
  /** The service tier, such as `priority`, `flex` or `batch`, unless it is the standard one. */
  tier?: string;
  /** Where the provider compacted the conversation or asked an advisor: each of its model calls, the reply's last. */
  parts?: (Usage & { model?: string })[];
  /** The provider's own total, where that is less than `input` and `output` together. */
  statedTotal?: number;
}

/** The HTTP exchange behind a captured reply. */
export interface CapturedCall {
  /** The API's dialect, such as `openai-chat`. */
  dialect: string;
  /** Where the request went. */
  url: string;
  /** Absent if no answer came. */
  status?: number;
  /** Which of the agent's connections carried it: evidence for threads, never a link. */
  connection?: number;
  /** The hints and fixes that changed the request on its way. */
  fixes?: string[];
  /** Set when the reply was played back from an earlier run, and so cost nothing. */
  played?: boolean;
}

/** Points at a run from a result. */
export interface RunCitation {
  /** The run's id in that result. */
  trajectory: string;
  /** The run's key. */
  key: string;
  /** The run's file or URL, with which it can be opened again. */
  source?: string;
}

/** Points at a step from outside its run. */
export interface StepRef extends RunCitation {
  /** The step's index. */
  step: number;
}

/** Consecutive steps, both ends included. */
export interface StepRange {
  /** The first step's index. */
  first: number;
  /** The last step's index. */
  last: number;
}
