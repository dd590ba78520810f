import { asNumber, asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { allItems, firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { asText, asTime } from "../values.ts";
import { CapturedRun } from "./hindcast/captured_run.ts";
import { attachExchange } from "./hindcast/exchange.ts";

/** tensile records HTTP calls, as Hindcast does, so they are threaded alike and can be replayed. */
export const tensile: Format = {
  detect: (input) => firstItems(input).some(isCall),
  *read(input) {
    const run = new CapturedRun();
    const calls: JsonObject[] = [];
    for (const { value, where } of allItems(input, run.builder.warn)) {
      if (isCall(value)) calls.push(value);
      else run.builder.warn(`${where}: not a call; skipped`);
    }
    // A call is numbered when it starts, and written when its stream ends.
    for (const call of calls.sort((a, b) => Number(a.step) - Number(b.step))) addCall(run, call);
    yield run.finish({ id: input.stem, format: "tensile" });
  },
};

function isCall(value: unknown): value is JsonObject {
  return isObject(value) && typeof value.step === "number" && typeof asObject(value.request).url === "string";
}

function addCall(
  run: CapturedRun,
  { request, response, context, timestamp, completed_at }: JsonObject,
): void {
  const { method: verb, url, body } = asObject(request);
  const method = asString(verb) ?? "POST";
  const agent = asString(asObject(context).branch);
  const { step, continues, close } = run.open({
    method,
    url: String(url),
    body: asObject(body),
    agent,
    start: completed_at ? asTime(timestamp) : undefined,
  });
  const { status_code, body: reply } = asObject(response);
  const answer = { status: asNumber(status_code), body: asText(reply), headers: {} };
  attachExchange(step.call, {
    method,
    headers: {},
    requestBody: () => asText(body),
    response: () => answer,
    continues,
  });
  // The library, unlike the proxy, has one time for a call: when its answer came.
  close({ ...answer, end: asTime(completed_at ?? timestamp) });
}
