import { isObject } from "../lib/model/json.ts";
import type { Motif, Past } from "../lib/model/motif.ts";
import type { ToolCall } from "../lib/model/trajectory.ts";
import { fileName } from "../lib/signals/edits.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf, LOOK_BACK } from "../lib/signals/ledger.ts";
import { wasNeverShown } from "../lib/signals/mentions.ts";
import { either, onCall, onFailure } from "../lib/signals/triggers.ts";
import type { Attempt, Ledger } from "../lib/signals/types.ts";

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

function inventedIdIn(
  { call, kind, command }: Attempt,
  ledger: Ledger,
  past: Past,
): string | false | undefined {
  if (kind === "plan" || kind === "finish" || command !== undefined || ledger.hasHiddenPast) return false;
  const ids: [string, string][] = [];
  collectIds(call.input, "", ids);
  const [field, id] = ids.find(([field, id]) => isInvented(field, id, call, past)) ?? [];
  return id && `passes ${field} ${quote(id)} to ${call.name}, which no prompt or result has shown`;
}

function isFirstOfReply({ call, step }: Attempt): boolean {
  return call === step.toolCalls[0];
}

/** Some logs put calls that were made in turn into one reply, so a later one is judged once the earlier have results. */
const inventedId = either(
  onCall((attempt, ledger, past) => isFirstOfReply(attempt) && inventedIdIn(attempt, ledger, past)),
  (step, past) => {
    if (step.role !== "tool") return false;
    const ledger = ledgerOf(past);
    const attempt = ledger.answeredBy(step);
    return attempt !== undefined && !isFirstOfReply(attempt) &&
      (inventedIdIn(attempt, ledger, past) ?? false);
  },
);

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
  if (!name || isProbe || ledger.files.has(name)) return false;
  // A module's name leads to its file, and a rejected reply may have been meant to write it.
  const module = /^(\w{4,})\.(?:py|[jt]sx?|rs|go|rb|java)$/.exec(name)?.[1];
  const wasMeant = ledger.rejectedAt >= 0 &&
    past.steps.slice(-LOOK_BACK).some(({ text, toolCalls }) => !toolCalls.length && text.includes(name));
  const spellings = module ? [name, `.${module} `, `/${module}"`, `/${module}'`, `\n${module}\n`] : [name];
  if (wasMeant || !spellings.every((spelling) => wasNeverShown(spelling, past))) return false;
  return `${path} does not exist, and no prompt or result had named it`;
});

/**
 * Stays quiet on threads with a summary or an image; tries for a README or a named module; an id from an
 * earlier call of the reply.
 */
export const inventedReference: Motif = {
  name: "invented-reference",
  description: "Uses an id or a path that nothing in the run has shown it",
  severity: "warning",
  advice:
    "Tell the agent to look up or ask for ids and paths, and take example values out of tool descriptions.",
  detect: either(inventedId, inventedPath),
  expect: (step, past) => !onCall(inventedIdIn)(step, past),
};
