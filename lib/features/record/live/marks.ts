// Finds, in a later request, the place where an earlier one ended.

import { asObject } from "../../../model/json.ts";
import { hintPosition } from "../../../wire/content.ts";
import type { Message } from "../../../wire/dialect.ts";
import type { ModelRequest } from "../../../wire/request.ts";

/** A place between two entries of a conversation. */
export interface Mark {
  /** How many entries came before it. */
  position: number;
  /** What the last of them was. */
  key: string;
}

function messagesAt({ dialect, body }: ModelRequest, index: number): Message[] {
  const item = dialect.items(body)[index];
  return item === undefined ? [] : dialect.readItem(asObject(item));
}

/** Cache markers move and old tool results get cleared, so neither counts. */
function keyBefore(request: ModelRequest, position: number): string {
  const [first] = messagesAt(request, position - 1);
  return first?.toolCallId ?? first?.text ?? "";
}

export function endOf(request: ModelRequest): Mark {
  const position = hintPosition(request.dialect.items(request.body));
  return { position, key: keyBefore(request, position) };
}

/** Where the mark is now: in its old position, or earlier if the agent has dropped messages. */
export function findMark(request: ModelRequest, { position, key }: Mark, reach = 1): number | undefined {
  const { length } = request.dialect.items(request.body);
  for (let at = Math.min(position, length); at > Math.max(0, position - reach); at--) {
    // Nothing may come between a call and its results.
    if (keyBefore(request, at) === key && messagesAt(request, at)[0]?.role !== "tool") return at;
  }
}
