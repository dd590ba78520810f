// Puts the pieces of a stream's tool calls together. Servers differ in which of id, index and name they repeat.

import { asObject, asObjects, asString, isObject, type JsonObject, parseIfJson } from "../model/json.ts";

type Call = {
  id?: string;
  index: unknown;
  function: { name?: string; arguments: string };
  /** Set if only a repeated name opened it, which may be no more than the end of the call before. */
  isDoubtful?: boolean;
};

function isComplete(json: string): boolean {
  return json.trimEnd().endsWith("}") && isObject(parseIfJson(json));
}

/** Whether a piece that has the call's id and index is the start of another all the same. */
function opensNext({ id, function: begun }: Call, name: string | undefined, more: string): boolean {
  if (name && begun.name && name !== begun.name) return !id || isComplete(begun.arguments);
  return (more ? more.trimStart().startsWith("{") : Boolean(name)) && isComplete(begun.arguments);
}

/** For OpenAI's chat streams. */
export function assembleCalls(pieces: JsonObject[]): JsonObject[] {
  const calls: Call[] = [];
  for (const piece of pieces) {
    const { name: named, arguments: json, input } = asObject(piece.function ?? piece.custom);
    const [id, index, name] = [asString(piece.id) || undefined, piece.index ?? undefined, asString(named)];
    const more = asString(json ?? input ?? "") ?? JSON.stringify(json ?? input);
    let call = calls.findLast((call) =>
      (id === undefined || call.id === id) && (index === undefined || call.index === index)
    );
    // With neither id nor index, a name always opens the next call.
    if (!call || (id === undefined && index === undefined && name)) {
      calls.push(call = { id, index, function: { arguments: "" } });
    } else if (opensNext(call, name, more)) {
      const before = call.function;
      const isSameTool = !name || name === before.name;
      // Some servers send empty arguments first, or all of them again at the end.
      const isRestated = more && isSameTool &&
        ((before.arguments === "{}" && (call.id || !name)) || (call.id && before.arguments === more));
      if (isRestated) before.arguments = "";
      else {
        const opened = { name: name || before.name, arguments: "" };
        calls.push(call = { id, index, function: opened, isDoubtful: isSameTool });
      }
    }
    call.function.name ||= name;
    call.function.arguments += more;
  }
  return calls.filter((call) => !call.isDoubtful || call.function.arguments).map((call) => ({
    id: call.id,
    function: call.function,
  }));
}

/** Sets the value at a path such as `$.files[0].name`. A string there is continued. */
function extendAt(args: JsonObject, { jsonPath, stringValue, numberValue, boolValue }: JsonObject): void {
  const keys = asString(jsonPath)?.match(/[^$.[\]'"]+/g)?.slice(0, 50) ?? [];
  if (keys.length === 0 || keys.some((key) => key === "__proto__" || /^\d{5}/.test(key))) return;
  let node = args;
  for (const [at, key] of keys.slice(0, -1).entries()) {
    if (!node[key] || typeof node[key] !== "object") node[key] = /^\d+$/.test(keys[at + 1]) ? [] : {};
    node = node[key] as JsonObject;
  }
  const key = keys[keys.length - 1];
  if (Array.isArray(node) && !/^\d+$/.test(key)) return;
  node[key] = typeof stringValue === "string"
    ? (asString(node[key]) ?? "") + stringValue
    : numberValue ?? boolValue ?? null;
}

/** Vertex can stream a Gemini call as one part with its name, and then parts with pieces of its arguments. */
export function joinPartialCalls(parts: JsonObject[]): JsonObject[] {
  let args: JsonObject | undefined;
  return parts.flatMap((part) => {
    if (!part.functionCall) return [part];
    const call = asObject(part.functionCall);
    const opens = Boolean(call.name) || !args;
    if (opens || !args) args = structuredClone(asObject(call.args));
    for (const piece of asObjects(call.partialArgs)) extendAt(args, piece);
    if (!opens) return [];
    return call.partialArgs || call.willContinue ? [{ ...part, functionCall: { ...call, args } }] : [part];
  });
}
