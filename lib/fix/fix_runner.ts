import { checkFields, synchronous } from "../isolate/checks.ts";
import { HindcastError } from "../model/error.ts";
import { withoutUndefined } from "../model/json.ts";
import type { Fix } from "../model/motif.ts";
import type { Role, Step, Tool, Trajectory } from "../model/trajectory.ts";
import { RunPasts } from "../model/past.ts";
import type { DeclarativeFix } from "./types.ts";

/** The parts of a request that a fix can rewrite, in no dialect. */
export interface RequestParts {
  system: string;
  tools: Tool[];
  messages: { role: Role; text: string }[];
}

/** The rewritten parts; one is absent if the fix has no function for it. */
export interface RewrittenParts {
  system?: string;
  tools?: Tool[];
  /** The new text of each message, in order. */
  messages?: string[];
}

export interface FixInfo {
  name: string;
  hint?: string;
  model?: string;
  /** Whether it has a `when`. */
  conditional: boolean;
  /** Whether it has a `system`, `tools` or `messages`, without which `rewrite` need not be asked. */
  rewrites: boolean;
}

/** The place of a reply in a run. Its index may be one past the last step, for a reply that is yet to come. */
export type Place = Pick<Step, "index" | "thread" | "changed">;

/** Runs a fix, in this process or in a child. The methods reject if the fix's code fails. */
export interface FixRunner extends AsyncDisposable {
  readonly info: FixInfo;
  /** The fix itself, if it is plain data. */
  readonly data?: DeclarativeFix;
  /** The name or path that it was opened by, if it is code in a file. */
  readonly source?: string;
  /** A sentence for each of its edits that has so far changed no request. Only data can tell. */
  idleEdits?(): string[];
  /** Whether the fix applies before a reply. Walking forward through one run, which may grow, is linear. */
  holds(run: Trajectory, place: Place): Promise<boolean>;
  rewrite(parts: RequestParts): Promise<RewrittenParts>;
}

const EDITS = {
  system: "function",
  tools: "function",
  messages: "function",
  hint: "string",
  model: "string",
};

function checkFix(value: unknown): Fix {
  const fix = checkFields(value, "fix", { when: "function", ...EDITS });
  if (Object.keys(EDITS).some((field) => fix[field])) return value as Fix;
  throw new HindcastError(
    `Fix ${fix.name} changes nothing: give it an edit, such as appendSystem, replace, system, tools, hint or model.`,
  );
}

function textFrom(method: string, answer: unknown): string {
  if (typeof synchronous(answer, method) === "string") return answer as string;
  throw new TypeError(`${method} must return a string, not ${typeof answer}`);
}

function toolsFrom(answer: Tool[]): Tool[] {
  if (Array.isArray(answer) && answer.every((tool) => typeof tool?.name === "string")) return answer;
  throw new TypeError("tools must return a list of tools, each with a name");
}

function rewrite(fix: Fix, { system, tools, messages }: RequestParts): RewrittenParts {
  return withoutUndefined({
    system: fix.system && textFrom("system", fix.system(system)),
    // A copy, since a fix may edit the list in place and the control must not see that.
    tools: fix.tools && toolsFrom(fix.tools(structuredClone(tools))),
    messages: fix.messages &&
      messages.map(({ text, role }) => textFrom("messages", fix.messages?.(text, role))),
  });
}

export function localFixRunner(given: unknown): FixRunner {
  const fix = checkFix(given);
  const walks = new WeakMap<Trajectory, { pasts: RunPasts; next: number }>();
  const holds = (run: Trajectory, place: Place): boolean => {
    if (!fix.when) return true;
    let walk = walks.get(run);
    if (!walk || walk.next > place.index) walks.set(run, walk = { pasts: new RunPasts(run), next: 0 });
    for (; walk.next < place.index; walk.next++) {
      // A live `when` never sees earlier hints, so one that is asked about a recording does not either.
      const step = run.steps[walk.next];
      if (!(run.format === "hindcast" && step.injected && step.name)) walk.pasts.add(step);
    }
    return Boolean(synchronous(fix.when(walk.pasts.before(place)), "when"));
  };
  const { name, hint, model, when, system, tools, messages } = fix;
  const [conditional, rewrites] = [Boolean(when), Boolean(system ?? tools ?? messages)];
  return {
    info: withoutUndefined({ name, hint, model, conditional, rewrites }),
    // Not `Promise.try`, which the recorder would miss on Node 22.
    holds: (run, place) => new Promise((resolve) => resolve(holds(run, place))),
    rewrite: (parts) => new Promise((resolve) => resolve(rewrite(fix, parts))),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
