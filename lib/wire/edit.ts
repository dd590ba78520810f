// Edits to a request. Each gives a new request whose text differs only where it has to.

import { canonicalJson, isObject, type JsonObject } from "../model/json.ts";
import type { Role, Tool } from "../model/trajectory.ts";
import { editContent, plainText, respread } from "./content.ts";
import type { TextEdit } from "./dialect.ts";
import { withSettingsFor } from "./model_settings.ts";
import {
  type EditableRequest,
  modelOf,
  systemContents,
  systemItemCount,
  systemOf,
  toolsOf,
} from "./request.ts";
import { rewriteJson } from "./rewrite_json.ts";

export function withBody(request: EditableRequest, body: JsonObject): EditableRequest {
  return { ...request, body, text: rewriteJson(request.text, request.body, body) };
}

/** `change` replaces an entry, or drops it with `[]`. If it changes none, the same request is returned. */
function withEachItem(
  request: EditableRequest,
  change: (item: JsonObject, index: number) => JsonObject | [],
): EditableRequest {
  const { dialect, body } = request;
  const items = dialect.items(body);
  const changed = items.flatMap((item, index) => isObject(item) ? change(item, index) : [item]);
  const isSame = items.every((item, index) => item === changed[index]);
  return isSame ? request : withBody(request, dialect.withItems(body, changed));
}

function withFirstSystem(request: EditableRequest, text: string): EditableRequest {
  const { dialect, body } = request;
  const content = dialect.systemContent(text);
  if (dialect.system) return withBody(request, dialect.system.write(body, content));
  return withBody(request, dialect.withItems(body, [{ role: "system", content }, ...dialect.items(body)]));
}

export function withSystem(request: EditableRequest, text: string): EditableRequest {
  const current = systemOf(request);
  if (text === current) return request;
  if (!current) return withFirstSystem(request, text);
  const contents = systemContents(request);
  const texts = respread(contents.flatMap((content) => plainText(content, "system") || []), text, "\n");
  const [field, ...opening] = contents.map((content) => {
    if (!plainText(content, "system")) return content;
    const share = texts.shift();
    return share ? editContent(content, "system", () => share) : undefined;
  });
  const edited = withEachItem(request, (item, index) => {
    if (index >= opening.length || opening[index] === item.content) return item;
    return opening[index] === undefined ? [] : { ...item, content: opening[index] };
  });
  const { system } = request.dialect;
  return system && field !== contents[0] ? withBody(edited, system.write(edited.body, field)) : edited;
}

export function withTools(request: EditableRequest, tools: Tool[]): EditableRequest {
  const isSame = canonicalJson(tools) === canonicalJson(toolsOf(request));
  return isSame ? request : withBody(request, request.dialect.withTools(request.body, tools));
}

/** Edits the text of every message after the system prompt, tool results included. */
export function withTexts(request: EditableRequest, edit: TextEdit): EditableRequest {
  const first = systemItemCount(request.dialect.items(request.body));
  return withEachItem(request, (item, index) => {
    if (index < first) return item;
    let isEdited = false;
    const edited = request.dialect.editItem(item, (text, role) => {
      const result = edit(text, role);
      isEdited ||= result !== text;
      return result;
    });
    return isEdited ? edited : item;
  });
}

/** The texts that `withTexts` would offer, in its order. */
export function textsOf(request: EditableRequest): { text: string; role: Role }[] {
  const texts: { text: string; role: Role }[] = [];
  withTexts(request, (text, role) => {
    texts.push({ text, role });
    return text;
  });
  return texts;
}

/** Adds a note at the end, which leaves tool calls beside their results and the cached prefix whole. */
export function withHint(request: EditableRequest, hint: string): EditableRequest {
  const { dialect, body } = request;
  return withBody(
    request,
    dialect.withItems(body, dialect.addHint(dialect.items(body), hint, modelOf(request))),
  );
}

/** Another model also gets the settings in the form that it accepts. */
export function withModel(request: EditableRequest, model: string): EditableRequest {
  const { name, modelInUrl } = request.dialect;
  const body = model === modelOf(request) ? request.body : withSettingsFor(model, name, request.body);
  const inUrl = modelInUrl?.test(request.url) ? modelInUrl : undefined;
  const url = inUrl
    ? request.url.replace(inUrl, encodeURIComponent(model).replaceAll("%40", "@"))
    : request.url;
  return withBody({ ...request, url }, inUrl && !("model" in body) ? body : { ...body, model });
}

/**
 * Claude signs its thinking over all that came before it. See `checksSignedPrefix` for when it has to go.
 * Gives the same request where its first `items` entries have no such thinking.
 */
export function withoutSignedReasoning(request: EditableRequest, items = Infinity): EditableRequest {
  const strip = request.dialect.withoutSignedReasoning;
  return strip ? withEachItem(request, (item, index) => index < items ? strip(item) : item) : request;
}
