// Puts the pieces of a chat stream's tool calls together. Servers differ in which of id, index and name they repeat.

import { asObject, asString, isObject, type JsonObject, parseIfJson } from "../model/json.ts";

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
