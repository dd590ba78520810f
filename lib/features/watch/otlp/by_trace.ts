// Divides an export request among its traces.

import { Buffer } from "node:buffer";
import { asArray, asObject, asObjects, type JsonObject } from "../../../model/json.ts";

/** The names of the three levels of a request, and which of its items belong in a run. */
export interface Signal {
  message: "Traces" | "Logs";
  resources: "resourceSpans" | "resourceLogs";
  scopes: string;
  items: string;
  isWanted(item: JsonObject): boolean;
}

export const SPANS: Signal = {
  message: "Traces",
  resources: "resourceSpans",
  scopes: "scopeSpans",
  items: "spans",
  isWanted: () => true,
};

/** Some instrumentations send a model call's messages as log events. A service's other logs are no part of a run. */
export const EVENTS: Signal = {
  message: "Logs",
  resources: "resourceLogs",
  scopes: "scopeLogs",
  items: "logRecords",
  isWanted({ traceId, eventName, attributes }) {
    const named = asObjects(attributes).find(({ key }) => key === "event.name");
    return Boolean(traceId) && String(eventName || asObject(named?.value).stringValue).startsWith("gen_ai.");
  },
};

/** What a request holds of one trace, as a request of its own. */
export interface TracePart {
  resources: JsonObject[];
  /** Whether it has a span with no parent, which is the last to end. */
  hasRoot: boolean;
}

/** Undefined for an id that is missing, all zeros or of another length. Protobuf's usual JSON has it in base64. */
function inHex(id: unknown, digits: number): string | undefined {
  if (typeof id !== "string") return undefined;
  const hex = id.endsWith("=") ? Buffer.from(id, "base64").toString("hex") : id.toLowerCase();
  return hex.length === digits && /^[\da-f]+$/.test(hex) && /[^0]/.test(hex) ? hex : undefined;
}

/** `clean` removes the secrets of what is kept, in place. Items with no valid ids are counted as `rejected`. */
export function partsByTrace(request: JsonObject, signal: Signal, clean: (part: unknown) => void) {
  const parts = new Map<string, TracePart>();
  let rejected = 0;
  for (const { [signal.scopes]: scopes, ...resource } of asObjects(request[signal.resources])) {
    clean(resource);
    for (const { [signal.items]: items, ...scope } of asObjects(scopes)) {
      clean(scope);
      const wanted = asArray(items).map(asObject).filter(signal.isWanted);
      const byTrace = Map.groupBy(wanted, (item) => {
        [item.traceId, item.spanId] = [inHex(item.traceId, 32), inHex(item.spanId, 16)];
        item.parentSpanId = inHex(item.parentSpanId, 16);
        return item.spanId ? item.traceId as string | undefined : undefined;
      });
      for (const [id, own] of byTrace) {
        if (id === undefined) {
          rejected += own.length;
          continue;
        }
        clean(own);
        const part = parts.getOrInsert(id, { resources: [], hasRoot: false });
        part.resources.push({ ...resource, [signal.scopes]: [{ ...scope, [signal.items]: own }] });
        part.hasRoot ||= signal === SPANS && own.some(({ parentSpanId }) => !parentSpanId);
      }
    }
  }
  return { parts, rejected };
}
