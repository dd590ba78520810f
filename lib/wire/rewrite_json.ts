import { isObject, type JsonObject } from "../model/json.ts";
import { type Child, childrenOf } from "./json_text.ts";

function rewriteChild(text: string, child: Child, before: unknown, after: unknown): string {
  const value = rewriteJson(text.slice(child.valueStart, child.end), before, after);
  return text.slice(child.start, child.valueStart) + value;
}

function rewriteMembers(text: string, children: Child[], before: JsonObject, after: JsonObject): string[] {
  const kept = children.flatMap((child) => {
    const key = child.key as string;
    const isKept = Object.hasOwn(after, key) && after[key] !== undefined;
    return isKept ? rewriteChild(text, child, before[key], after[key]) : [];
  });
  const written = new Set(children.map((child) => child.key));
  const added = Object.keys(after).filter((key) => !written.has(key) && after[key] !== undefined);
  return [...kept, ...added.map((key) => `${JSON.stringify(key)}:${JSON.stringify(after[key])}`)];
}

/** Unchanged elements are matched by identity. Each edited one is matched with the next original that is gone. */
function rewriteElements(text: string, children: Child[], before: unknown[], after: unknown[]): string[] {
  const places = new Map(before.map((element, place) => [element, place]));
  const kept = new Set(after);
  const replaced = [...before.keys()].filter((place) => !kept.has(before[place])).reverse();
  return after.map((element, index) => {
    const place = before[index] === element ? index : places.get(element) ?? replaced.pop();
    if (place === undefined) return JSON.stringify(element) ?? "null";
    return rewriteChild(text, children[place], before[place], element);
  });
}

/**
 * The JSON of `after`, an edited copy of `before`, which was parsed from `text`. All that the edit left alone
 * keeps its own text: a round trip would round 64-bit numbers and reorder numeric keys.
 */
export function rewriteJson(text: string, before: unknown, after: unknown): string {
  if (before === after) return text;
  const areObjects = isObject(before) && isObject(after);
  if (!areObjects && !(Array.isArray(before) && Array.isArray(after))) return JSON.stringify(after) ?? "null";
  const open = text.search(/[[{]/);
  const children = childrenOf(text, open);
  const written = areObjects
    ? rewriteMembers(text, children, before, after)
    : rewriteElements(text, children, before as unknown[], after as unknown[]);
  const [head, tail] = [children.at(0)?.start ?? open + 1, children.at(-1)?.end ?? open + 1];
  const commas = children.slice(1).map((child, index) => text.slice(children[index].end, child.start));
  // Not `join`, which would copy the whole text at each level. A sum of strings is copied once, when it is read.
  const joined = written.reduce(
    (sum, child, index) => index ? sum + (commas[index - 1] ?? commas[0] ?? ",") + child : child,
    "",
  );
  return text.slice(0, head) + joined + text.slice(tail);
}
