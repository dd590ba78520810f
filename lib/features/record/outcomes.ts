// `POST /outcomes`: says how a run ended, before or long after the run itself.

import * as z from "zod";
import { isBeingRecorded } from "../../load/being_recorded.ts";
import { parseIfJson, withoutUndefined } from "../../model/json.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";
import { explainIssue } from "../common/options.ts";
import { type Endpoint, Refused } from "./proxy/endpoint.ts";
import { errorAnswer } from "./proxy/headers.ts";
import { RUN_ID, type RunKeeper } from "./run_keeper.ts";

const posted = z.strictObject({
  // A ticket's number is a likely name.
  run: z.union([z.string().trim().min(1, "a name that is not empty"), z.int().transform(String)]),
  success: z.boolean(),
  reward: z.number().nullish(),
  reason: z.string().nullish(),
  scores: z.record(z.string(), z.number()).nullish(),
});

/** Something that holds runs open. It gives false for a run that it does not hold. */
export interface RunHolder {
  end(id: string, outcome: Outcome): boolean;
}

function parseOutcome(body: Uint8Array): { run: string; outcome: Outcome } {
  const { data, error } = posted.safeParse(parseIfJson(new TextDecoder().decode(body)), {
    error: explainIssue,
  });
  if (data) {
    const { run, success, reward, reason, scores } = data;
    const details = { reward: reward ?? undefined, reason: reason ?? undefined, scores: scores ?? undefined };
    return { run, outcome: withoutUndefined({ success, ...details }) };
  }
  const [{ code, path, message }] = error.issues;
  const fault = code === "unrecognized_keys"
    ? message
    : `${path.join(".") || "The body"} must be ${message}.`;
  throw new Refused(400, `${fault} Post JSON such as {"run": "ticket-42", "success": false}.`);
}

export function outcomesEndpoint(
  keeper: RunKeeper,
  holders: RunHolder[],
  redactor: () => Redactor,
): Endpoint {
  function give(id: string, outcome: Outcome): boolean {
    if (holders.some((holder) => holder.end(id, outcome))) return true;
    const file = keeper.fileOf(id);
    if (!file) return false;
    keeper.appendOutcome(id, outcome);
    if (!isBeingRecorded(file)) keeper.close(id);
    return true;
  }

  return {
    maxBytes: 2 ** 20,
    refusal: (status, message) => errorAnswer(message, status),
    answer(body) {
      const { run, outcome: given } = parseOutcome(body);
      const outcome = redactValue(given, redactor());
      const id = run.toLowerCase();
      const name = RUN_ID.test(id) && !keeper.names.get(run) ? id : run;
      // A trace id can name both a trace and the calls that were proxied within it.
      const named = new Set([RUN_ID.test(id) ? id : undefined, keeper.names.get(name)]);
      const runs = [...named].filter((id) => id !== undefined && give(id, outcome));
      if (runs.length === 0) {
        keeper.waiting.set(name, outcome);
        if (keeper.index.failure) throw keeper.index.failure;
        keeper.listener.onWaiting?.(name);
      }
      const headers = { "content-type": "application/json" };
      return { status: runs.length > 0 ? 200 : 202, headers, body: JSON.stringify({ runs }) };
    },
  };
}
