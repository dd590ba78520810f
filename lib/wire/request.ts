import { asObject, asString, type JsonObject, parseIfJson } from "../model/json.ts";
import type { Tool } from "../model/trajectory.ts";
import { plainText } from "./content.ts";
import type { Dialect, WireRequest } from "./dialect.ts";
import { recognise } from "./dialects.ts";
import { roleOf } from "./message.ts";

/** A request in a known dialect. */
export interface ModelRequest {
  dialect: Dialect;
  url: string;
  body: JsonObject;
}

/** A request with its body's JSON text. An edit updates both. */
export interface EditableRequest extends ModelRequest {
  text: string;
}

/** Nothing for a request of an unknown API. */
export function parseRequest({ url, body: text }: WireRequest): EditableRequest | undefined {
  const body = asObject(parseIfJson(text));
  const dialect = recognise(url, body);
  return dialect && { dialect, url, body, text };
}

/** How many system messages open the conversation. They count as the system prompt, not as turns. */
export function systemItemCount(items: unknown[]): number {
  const first = items.findIndex((item) => roleOf(asObject(item).role) !== "system");
  return first < 0 ? items.length : first;
}

/** The contents that make up the system prompt: the dialect's own field, then each opening system message. */
export function systemContents({ dialect, body }: ModelRequest): unknown[] {
  const items = dialect.items(body);
  const opening = items.slice(0, systemItemCount(items)).map((item) => asObject(item).content);
  return [dialect.system?.read(body), ...opening];
}

export function systemOf(request: ModelRequest): string {
  return systemContents(request).flatMap((content) => plainText(content, "system") || []).join("\n");
}

export function toolsOf({ dialect, body }: ModelRequest): Tool[] {
  return dialect.readTools(dialect.toolList(body));
}

export function modelOf({ dialect, url, body }: ModelRequest): string | undefined {
  const inUrl = dialect.modelInUrl?.exec(url)?.[0];
  return asString(body.model) ?? inUrl?.replace(/%3A/gi, ":").replace(/%2F/gi, "/");
}
