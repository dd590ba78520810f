import type { JsonObject } from "../model/json.ts";
import type { Role, Step, Tool, Usage } from "../model/trajectory.ts";

/** A request as it crosses the wire. */
export interface WireRequest {
  url: string;
  body: string;
}

/** One message of a conversation, alike for every dialect. A tool call that has no id has `""`. */
export interface Message
  extends Pick<Step, "role" | "name" | "text" | "reasoning" | "toolCalls" | "toolCallId" | "error"> {
  /** The id of an earlier reply's item that stands here in place of its content. */
  reference?: string;
  /** The kinds of its parts that were not understood. */
  unread?: string[];
}

export interface Reply extends
  Pick<
    Step,
    "text" | "reasoning" | "toolCalls" | "usage" | "cost" | "model" | "stopReason" | "error" | "confidence"
  > {
  /** The ids by which a later request can refer to this reply: its own, then those of its items. */
  ids?: string[];
  provider?: string;
  unread?: string[];
}

/** Where the provider, not the request, holds the start of the conversation. */
export interface Stored {
  /** The id of the reply that the request continues. */
  previous?: string;
  conversation?: string;
  /** Whether the request only hands the provider its input, and asks for no reply. */
  isWarmUp?: boolean;
  /** Whether the provider holds the tools too, since the request names none. */
  keepsTools?: boolean;
}

export type TextEdit = (text: string, role: Role) => string;

/**
 * One provider API. Bodies are parsed JSON, and are never changed in place: an edit returns a copy that
 * shares all that it did not touch.
 */
export interface Dialect {
  name: string;
  /** Decides by path and body, never by host. */
  matches(path: string, body: JsonObject): boolean;

  /** The entries of the conversation, in the provider's own shape. */
  items(body: JsonObject): unknown[];
  withItems(body: JsonObject, items: unknown[]): JsonObject;
  /** Each tool result in the entry is a message of its own. */
  readItem(item: JsonObject): Message[];
  editItem(item: JsonObject, edit: TextEdit): JsonObject;
  /** The entries with a user's note after them. */
  addHint(items: unknown[], hint: string, model?: string): unknown[];
  /** The entry without reasoning that is signed over everything before it. */
  withoutSignedReasoning?(item: JsonObject): JsonObject;

  /** The field that holds the system prompt, in dialects that have one outside the conversation. */
  system?: { read(body: JsonObject): unknown; write(body: JsonObject, content: unknown): JsonObject };
  /** Text in the form that the system field takes, or where there is none, a system message's content. */
  systemContent(text: string): unknown;

  toolList(body: JsonObject): unknown;
  readTools(list: unknown): Tool[];
  withTools(body: JsonObject, tools: Tool[]): JsonObject;

  /** Finds the model in a URL, where the dialect names it there. */
  modelInUrl?: RegExp;
  stored?(body: JsonObject): Stored;
  /** A reply's entries, to be sent back in place of the provider's copy of them. */
  replyItems?(reply: JsonObject): JsonObject[];
  /** The body with nothing that names stored state or adds to it. `earlier` are the requests that it continues. */
  unstored?(body: JsonObject, earlier: JsonObject[]): JsonObject;

  readReply(body: JsonObject): Reply;
  readUsage(usage: unknown): Usage | undefined;
  /** The body that the same reply would have had without streaming. */
  assemble(events: JsonObject[]): JsonObject;
  /** Whether a stream that holds this event carried the whole reply. */
  finishes(event: JsonObject): boolean;
}
