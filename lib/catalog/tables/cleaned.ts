import type { Hit } from "../../model/motif.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";

/** How text may leave. */
export interface Cleaning {
  redact: Redactor;
  /** False leaves out all that was said, and keeps names, numbers and decisions. */
  text: boolean;
}

/** A copy that is safe to write. Every export starts from it, so none can forget a field. */
export function cleanedRun(
  { exchanges: _packed, ...run }: Trajectory,
  { redact, text }: Cleaning,
): Trajectory {
  const kept: Trajectory = text ? { ...run, warnings: [] } : {
    ...run,
    task: undefined,
    steps: run.steps.map(withoutText),
    tools: run.tools.map(({ name }) => ({ name })),
    warnings: [],
  };
  return redactValue(kept, withShortMemory(redact));
}

export function cleanedHit(hit: Hit, { redact, text }: Cleaning): Hit {
  return redactValue({ ...hit, note: text ? hit.note : "" }, redact);
}

function withoutText(step: Step): Step {
  return {
    ...step,
    text: "",
    reasoning: undefined,
    toolCalls: step.toolCalls.map(({ id, name }) => ({ id, name, input: {} })),
    error: step.error === undefined ? undefined : "failed",
    changed: undefined,
  };
}

/** Most strings of a run are the same few keys, roles and names. */
function withShortMemory(redact: Redactor): Redactor {
  const known = new Map<string, string>();
  return (text) => {
    if (text.length > 32) return redact(text);
    let clean = known.get(text);
    if (clean === undefined) known.set(text, clean = redact(text));
    return clean;
  };
}
