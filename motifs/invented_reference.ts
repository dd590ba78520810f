import { isObject } from "../lib/model/json.ts";
import type { Motif, Past } from "../lib/model/motif.ts";
import type { ToolCall } from "../lib/model/trajectory.ts";
import { fileName } from "../lib/signals/edits.ts";
import { quote } from "../lib/signals/evidence.ts";
import { wasNeverShown } from "../lib/signals/mentions.ts";
import { either, onCall, onFailure } from "../lib/signals/triggers.ts";

const ID_FIELD =
  /(?:^ids?|_ids?|[a-z]I[dD]s?|^(?:uuid|order|ticket|booking|reservation)|(?:order|account|flight|ticket|invoice|tracking|confirmation)_number)$/;
const NOT_FOUND = /not found|no such file|does not exist|ENOENT/i;
/** Files that a project is likely to have are fair to try. */
const CUSTOMARY =
  /^(?:\.|readme|agents|claude|contributing|package|pyproject|setup|makefile|cargo|tsconfig|requirements|index|main|__init__)/i;

function collectIds(value: unknown, field: string, found: [field: string, id: string][], depth = 0): void {
  if (depth > 3) return;
  if (Array.isArray(value)) {
    for (const item of value.slice(0, 20)) {
      collectIds(item, field, found, depth + 1);
    }
  } else if (isObject(value)) {
    for (const name in value) {
      collectIds(value[name], name, found, depth + 1);
    }
  } else if (ID_FIELD.test(field) && /^(?=.{0,79}\d)\S{4,80}$/.test(String(value))) {
    found.push([field, String(value)]);
  }
}

function isInvented(field: string, id: string, { name }: ToolCall, past: Past): boolean {
  // A new thing needs a new id, and a user's id is often their e-mail address in another spelling.
  if (field === "id" && /create|add|new|insert/i.test(name)) return false;
  if (/user|customer/i.test(field) && !wasNeverShown("@", past)) return false;
  // A log without tool definitions lacks the project's instructions too, which is where a server's ids are given.
  if (name.startsWith("mcp__") && past.tools.length === 0) return false;
  // Users leave off prefixes such as "#W".
  if (!wasNeverShown(/^\D{0,4}(\d{4,})$/.exec(id)?.[1] ?? id, past)) return false;
  // The values of an enum are on offer. An example in a description is not.
  return !JSON.stringify(past.tools.find((tool) => tool.name === name)?.parameters ?? "").includes(`"${id}"`);
}

const inventedId = onCall(({ call, kind, command }, ledger, past) => {
  if (kind === "plan" || kind === "finish" || command !== undefined || ledger.hasHiddenPast) return false;
  const ids: [string, string][] = [];
  collectIds(call.input, "", ids);
  const [field, id] = ids.find(([field, id]) => isInvented(field, id, call, past)) ?? [];
  return id && `passes ${field} ${quote(id)} to ${call.name}, which no prompt or result has shown`;
});

/** A path may be inferred from an import or a convention, so it counts only once it turns out not to exist. */
const inventedPath = onFailure(({ failure, attempt }, ledger, past) => {
  if (!attempt || ledger.hasHiddenPast || !NOT_FOUND.test(failure.slice(0, 300))) return false;
  const { command, reads, edits: [edit], programs } = attempt;
  const edited = edit?.before && /file not found|no such file/i.test(failure) ? edit.path : undefined;
  const scripts = programs.flatMap(({ program, args }) =>
    /^(?:python|node|bash)/.test(program) ? args.slice(0, 1) : []
  );
  const path = command === undefined
    ? reads[0] ?? edited
    : [...reads, ...scripts.filter((script) => script.includes("."))].find((each) => failure.includes(each));
  const name = fileName(path ?? "");
  const isProbe = CUSTOMARY.test(name) || /\|\||2>/.test(command ?? "");
  if (!name || isProbe || ledger.files.has(name) || !wasNeverShown(name, past)) return false;
  return `${path} does not exist, and no prompt or result had named it`;
});

export const inventedReference: Motif = {
  name: "invented-reference",
  description: "Uses an id or a path that nothing in the run has shown it",
  severity: "warning",
  advice:
    "Tell the agent to look up or ask for ids and paths, and take example values out of tool descriptions.",
  detect: either(inventedId, inventedPath),
  expect: (step, past) => !inventedId(step, past),
};
