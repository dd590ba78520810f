import {
  asNumber,
  asObject,
  asString,
  isObject,
  type JsonObject,
  withoutUndefined,
} from "../../model/json.ts";
import { firstItems, unpackItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { asText, asTime } from "../values.ts";
import { CapturedRunBuilder } from "./hindcast/captured_run.ts";

/** tensile records HTTP calls, as Hindcast does, so they are threaded alike and can be replayed. */
export const tensile: Format = {
  detect: (input) => firstItems(input).some(isCall),
  *read(input) {
    const run = new CapturedRunBuilder();
    const calls = [
      ...unpackItems(input, run.builder.leaveOut, "not a call", (value) => isCall(value) && [value]),
    ];
    // A call is numbered when it starts, and written when its stream ends.
    calls.sort((a, b) => Number(a.step) - Number(b.step)).forEach((call, id) => addCall(run, call, id));
    yield run.finish({ id: input.stem, format: "tensile" });
  },
};

function isCall(value: unknown): value is JsonObject {
  return isObject(value) && typeof value.step === "number" && typeof asObject(value.request).url === "string";
}

function addCall(run: CapturedRunBuilder, call: JsonObject, id: number): void {
  const { request, response, context, timestamp, completed_at } = call;
  const { method, url, body } = asObject(request);
  const { status_code, body: reply } = asObject(response);
  const end = asTime(completed_at ?? timestamp);
  run.addStored({
    id,
    method: asString(method) ?? "POST",
    url: String(url),
    headers: {},
    request: { parts: [asText(body)] },
    agent: asString(asObject(context).branch),
    // The library, unlike the proxy, has one time for a call: when its answer came.
    start: completed_at ? asTime(timestamp) : undefined,
    close: withoutUndefined({ status: asNumber(status_code), body: asText(reply), end }),
  }, asObject(body));
}
