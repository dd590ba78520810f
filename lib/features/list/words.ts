// Filters runs by what a person types into one box.

import type { Member } from "../../catalog/member.ts";
import { parseCondition, runFields, testOf } from "../../catalog/row_query.ts";

type Test = (run: Member) => boolean;

/** `7` names the tasks `7`, `airline/7` and `user_task_7`, and not `27`. */
function taskTest(word: string): Test {
  const pattern = new RegExp(`(^|[^\\p{L}\\p{N}])${RegExp.escape(word)}$`, "iu");
  return ({ taskId }) => taskId !== undefined && pattern.test(taskId);
}

function textTest(word: string): Test {
  // A short number is not looked for inside a longer one. A long one may be the start of an id.
  const pattern = new RegExp(/^\d{1,3}$/.test(word) ? `(?<!\\d)${word}(?!\\d)` : RegExp.escape(word), "i");
  // Runs share their tasks, files and metadata, so each is looked through once.
  const seen = new Map<unknown, boolean>();
  const fits = (text?: string) => text !== undefined && pattern.test(text);
  const shared = (value: string | object | undefined) =>
    value !== undefined &&
    seen.getOrInsertComputed(value, () =>
      fits(typeof value === "string" ? value : Object.values(value).join(" ")));
  return (run) =>
    shared(run.own("longTask") ?? run.own("task")) || shared(run.source) || shared(run.own("metadata")) ||
    shared(run.own("format")) || fits(run.own("id")) || fits(run.own("name")) || fits(run.taskId);
}

function testOfWord(word: string, runs: Member[]): Test {
  const [, field] = /^([\w.]+)(?:[<>!]=|[<>=~])./.exec(word) ?? [];
  if (
    field &&
    (runFields.includes(field) || runs.some((run) => Object.hasOwn(run.own("metadata") ?? {}, field)))
  ) {
    return testOf(parseCondition(word), runs);
  }
  const isOfTask = /\d$/.test(word) && taskTest(word);
  return isOfTask && runs.some(isOfTask) ? isOfTask : textTest(word);
}

/**
 * A test for each word, which is a condition such as `cost>1`, the numbered id of a task among `runs`, or else text
 * from anywhere in a run's task, id, name, file or metadata.
 */
export function wordTests(typed: string, runs: Member[]): Test[] {
  return typed.split(/\s+/).filter(Boolean).map((word) => testOfWord(word, runs));
}
