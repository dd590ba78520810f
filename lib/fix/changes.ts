// What a fix did to a request, as texts before and after. It serves fixes that are code as well as data.

import { asObject, canonicalJson, isObject } from "../model/json.ts";
import type { Tool } from "../model/trajectory.ts";
import { textsOf } from "../wire/edit.ts";
import { type EditableRequest, systemOf, toolsOf } from "../wire/request.ts";
import type { FixInfo } from "./fix_runner.ts";
import type { RequestChange } from "./types.ts";

/** How much unchanged text is kept on each side of an edit: enough to find the place in the agent's source. */
const CONTEXT = 600;
export const CUT = "…";

function shortened(change: RequestChange): RequestChange {
  const { before, after } = change;
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  // The cuts fall between words, so that they split no secret.
  const head = start > CONTEXT ? before.slice(0, start - CONTEXT).search(/\s\S*$/) + 1 : 0;
  const tail = end > CONTEXT ? before.slice(CONTEXT - end).replace(/^\S*/, "").length : 0;
  const cut = (text: string) => (head ? CUT : "") + text.slice(head, text.length - tail) + (tail ? CUT : "");
  return { ...change, before: cut(before), after: cut(after) };
}

/** The descriptions that differ between two definitions; nothing if anything else does. */
function descriptionsChanged(before: unknown, after: unknown, key = ""): [string, string][] | undefined {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  if (key === "description" && typeof before === "string" && typeof after === "string") {
    return [[before, after]];
  }
  if (!isObject(before) || !isObject(after)) return undefined;
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const found = keys.map((key) => descriptionsChanged(asObject(before)[key], asObject(after)[key], key));
  return found.includes(undefined) ? undefined : found.flatMap((pairs) => pairs ?? []);
}

/** Every description in a tool's definition, its parameters' included. */
export function descriptionsIn(value: unknown): string[] {
  return Object.entries(asObject(value))
    .flatMap(([key, inner]) =>
      key === "description" && typeof inner === "string" ? [inner] : descriptionsIn(inner)
    );
}

function toolChanges(before: Tool[], after: Tool[]): RequestChange[] {
  const json = (tool?: Tool) => tool ? JSON.stringify(tool, null, 2) : "";
  return [...new Set([...before, ...after].map(({ name }) => name))].flatMap((tool): RequestChange[] => {
    const [old, fresh] = [before, after].map((tools) => tools.find(({ name }) => name === tool));
    return descriptionsChanged(old, fresh)?.map(([before, after]) => ({
      part: "tool",
      tool,
      before,
      after,
    })) ??
      [{ part: "schema", tool, before: json(old), after: json(fresh) }];
  });
}

/** `rewritten` is the request after the fix's rewrites alone, with no hint and no other model. */
export function changesIn(
  original: EditableRequest,
  rewritten: EditableRequest,
  { hint = "", model = "" }: Pick<FixInfo, "hint" | "model">,
): RequestChange[] {
  const [before, after] = [original, rewritten].map((request) => textsOf(request).map(({ text }) => text));
  // A message that was emptied has left the list, so the two are compared as sets.
  const [gone, come] = [[before, after], [after, before]].map((
    [own, other],
  ) => [...new Set(own).difference(new Set(other))]);
  const changes: RequestChange[] = [
    { part: "system", before: systemOf(original), after: systemOf(rewritten) },
    ...toolChanges(toolsOf(original), toolsOf(rewritten)),
    ...gone.map((text, at): RequestChange => ({ part: "message", before: text, after: come[at] ?? "" })),
    { part: "hint", before: "", after: hint },
    { part: "model", before: "", after: model },
  ];
  return changes.filter(({ before, after }) => before !== after)
    .map((change) => change.part === "schema" ? change : shortened(change));
}
