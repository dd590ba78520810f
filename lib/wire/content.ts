// Editing text that a provider holds as a string or as a list of blocks.

import { asArray, asObject, asObjects, isObject, type JsonObject } from "../model/json.ts";
import type { Role } from "../model/trajectory.ts";
import type { TextEdit } from "./dialect.ts";
import { separatorFor } from "./message.ts";

type TextBlock = JsonObject & { text: string };

/** The blocks that hold the text. An empty one counts only if there is no other. */
function textBlocks(content: unknown): TextBlock[] {
  const blocks = asObjects(content).filter((block) => typeof block.text === "string" && !block.thought);
  const filled = blocks.filter((block) => block.text);
  return (filled.length ? filled : blocks.slice(0, 1)) as TextBlock[];
}

/** The text blocks of some content as one text. Unlike a step's text, it has no placeholders. */
export function plainText(content: unknown, role: Role): string {
  if (typeof content === "string") return content;
  return textBlocks(content).map((block) => block.text).join(separatorFor(role));
}

/**
 * Splits an edit of joined texts back into as many texts. Unchanged ones at either end stay, and keep their cache
 * markers. Of those in between, the last gets all of the edited text and the others become empty.
 */
export function respread(texts: string[], edited: string, separator: string): string[] {
  let [first, last, rest] = [0, texts.length - 1, edited];
  for (; first < last && rest.startsWith(texts[first] + separator); first++) {
    rest = rest.slice(texts[first].length + separator.length);
  }
  for (; first < last && rest.endsWith(separator + texts[last]); last--) {
    rest = rest.slice(0, rest.length - separator.length - texts[last].length);
  }
  return texts.map((text, index) => index < first || index > last ? text : index === last ? rest : "");
}

/** Edits the text in some content. Other blocks are kept. An emptied block is dropped, as providers refuse it. */
export function editContent(content: unknown, role: Role, edit: TextEdit): unknown {
  const [text, blocks] = [plainText(content, role), textBlocks(content)];
  // A reply that only calls tools has no text to edit.
  if (!text && (role === "assistant" || (content !== "" && !blocks.length))) return content;
  const edited = edit(text, role);
  if (edited === text) return content;
  if (!Array.isArray(content)) return edited;
  const texts = respread(blocks.map((block) => block.text), edited, separatorFor(role));
  return content.flatMap((block) => {
    const text = texts[blocks.indexOf(block)];
    return text === undefined || text === block.text ? [block] : text ? [{ ...block, text }] : [];
  });
}

/** Edits a tool result that is JSON through its text. If the new text is not a JSON object, `wrap` makes one. */
export function editJsonResult(value: unknown, edit: TextEdit, wrap: (text: string) => unknown): unknown {
  const text = JSON.stringify(value);
  const edited = edit(text, "tool");
  if (edited === text) return value;
  try {
    const parsed = JSON.parse(edited);
    return isObject(parsed) ? parsed : wrap(edited);
  } catch {
    return wrap(edited);
  }
}

export function mapObjects(list: unknown, change: (entry: JsonObject) => unknown): unknown {
  return Array.isArray(list) ? list.map((entry) => isObject(entry) ? change(entry) : entry) : list;
}

/** Where a hint goes: at the end, but before the start of a reply that the agent wrote for the model. */
export function hintPosition(items: unknown[]): number {
  return items.findLastIndex((item) => !["assistant", "model"].includes(String(asObject(item).role))) + 1;
}

/** For APIs whose roles must alternate: the hint joins the last turn, after its tool results and cache markers. */
export function withHintBlock(items: unknown[], hint: string, block: (text: string) => unknown): unknown[] {
  const last = hintPosition(items) - 1;
  if (last < 0) return [{ role: "user", content: [block(hint)] }, ...items];
  const { content } = asObject(items[last]);
  const blocks = typeof content === "string" ? [block(content)] : asArray(content);
  return items.with(last, { ...asObject(items[last]), content: [...blocks, block(hint)] });
}

/** The item without some blocks. It is unchanged if none would be left, as providers refuse an empty message. */
export function withoutBlocks(item: JsonObject, drops: (block: JsonObject) => boolean): JsonObject {
  const kept = asArray(item.content).filter((block) => !drops(asObject(block)));
  return kept.length && kept.length < asArray(item.content).length ? { ...item, content: kept } : item;
}
