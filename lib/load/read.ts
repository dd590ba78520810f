import { EMPTY_FILE, HindcastError, messageOf } from "../model/error.ts";
import { isObject } from "../model/json.ts";
import type { Skipped } from "../model/result.ts";
import { excerpt } from "../model/text.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { Input, ReadOptions } from "./format.ts";
import { FormatFinder, formatNames, FormatNotLoaded } from "./formats.ts";
import { KeyMaker } from "./identity.ts";

const UNKNOWN = "unknown format";

/** An input that could not be read. In a folder it becomes a row of `skipped`. */
export class UnreadableInput extends HindcastError {
  constructor(readonly skipped: Skipped) {
    const known = skipped.reason.startsWith(UNKNOWN) ? ` Known formats: ${formatNames.join(", ")}.` : "";
    super(`${skipped.source}: ${skipped.reason}${known}`);
  }
}

export function unreadable(source: string, error: unknown, format?: string): UnreadableInput {
  if (error instanceof FormatNotLoaded) throw error;
  if (error instanceof UnreadableInput) return error;
  const message = messageOf(error);
  const reason = message.startsWith(`${source}: `) ? message.slice(source.length + 2) : message;
  return new UnreadableInput(format ? { source, reason, format } : { source, reason });
}

function describe(value: unknown): string {
  if (Array.isArray(value)) {
    return value.length ? `a list that starts with ${describe(value[0])}` : "an empty list";
  }
  if (!isObject(value)) return value === null ? "null" : `a ${typeof value}`;
  const keys = excerpt(Object.keys(value).slice(0, 8).join(", "), 100);
  return keys ? `an object with the keys ${keys}` : "an empty object";
}

function whyUnknown(input: Input): string {
  if (input.head.length) return `${UNKNOWN}: saw ${describe(input.head[0])}.`;
  const start = input.opening.replace(/^\xef\xbb\xbf/, "").trim();
  if (!start) return EMPTY_FILE;
  if (/^(\xff\xfe|\xfe\xff)/.test(start)) return "it is UTF-16 text; save it as UTF-8.";
  if (start.includes("\0")) return `${UNKNOWN}: saw binary data.`;
  if (!/^[[{]/.test(start)) return `${UNKNOWN}: saw text that is not JSON.`;
  const problems: string[] = [];
  Array.from(input.records((problem) => problems.push(problem)));
  return `${problems[0].replace(/; skipped$/, "")}.`;
}

/** Broken JSON may be a damaged log, so a gate must not ignore it as it ignores unrelated files. */
function isBrokenJson({ head, opening }: Input): boolean {
  return head.length === 0 && /^[\s[]*\{\s*"\w+"\s*:/.test(opening);
}

/** The runs of one input, in whichever format it has. */
export async function* readInput(
  input: Input,
  options: ReadOptions,
  formats = new FormatFinder(),
): AsyncGenerator<Trajectory> {
  let name: string | undefined;
  try {
    const found = await formats.of(input);
    if (!found) throw unreadable(input.name, whyUnknown(input), isBrokenJson(input) ? "json" : undefined);
    name = found.name;
    const uses = new Map<string, number>();
    const keys = new KeyMaker(input.stem, options.place);
    for await (const run of found.format.read(input, options)) {
      const use = (uses.get(run.id) ?? 0) + 1;
      uses.set(run.id, use);
      run.key = keys.keyOf(run, run.key);
      if (use > 1) run.id += `~${use}`;
      yield run;
    }
    if (uses.size === 0) {
      throw new UnreadableInput({ source: input.name, reason: `a ${name} file with no run.` });
    }
  } catch (error) {
    throw unreadable(input.name, error, name);
  }
}
