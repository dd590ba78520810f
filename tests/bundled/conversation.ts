// Builds plain OpenAI message lists, as a user would write them by hand.

import { builtinMotifs, loadTrajectory, scanMotif } from "../../mod.ts";

export const user = (content) => ({ role: "user", content });
export const say = (content) => ({ role: "assistant", content });

/** A call and its result; a null result leaves the call unanswered. */
export function call(name, input, result, content = "") {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const id = `call_${crypto.randomUUID()}`;
  const reply = {
    role: "assistant",
    content,
    tool_calls: [{ id, type: "function", function: { name, arguments: text } }],
  };
  return result === null ? [reply] : [reply, { role: "tool", tool_call_id: id, content: result }];
}

/** Calls that one reply makes side by side. */
export const together = (...calls) => [
  { ...calls[0][0], tool_calls: calls.flatMap(([reply]) => reply.tool_calls) },
  ...calls.map(([, result]) => result),
];

export const shell = (command, result, content = "") => call("run_command", { command }, result, content);
export const read = (path, result) => call("read_file", { path }, result);
export const edit = (path, before, after) =>
  call("edit_file", { path, old_text: before, new_text: after }, "ok");
/** A call from a script, as Codex makes them. */
export const script = (source, output = "", exitCode = 0) =>
  call(
    "exec",
    source,
    `Script completed\nWall time 0.3 seconds\nOutput:\n\n${JSON.stringify({ exit_code: exitCode, output })}`,
  );
export const times = (amount, make) => Array.from({ length: amount }, (_, at) => make(at));

/** A run of these messages, which starts with a task unless they do. */
export function runOf(messages, fields = {}) {
  const flat = messages.flat(3);
  return loadTrajectory({
    messages: flat[0].role === "user" ? flat : [user("Do the task."), ...flat],
    ...fields,
  });
}

/** Every hit of the bundled motifs, as `name@step`. */
export async function hitsIn(run) {
  const { hits, errors } = await scanMotif(await run, builtinMotifs);
  return [...hits.map(({ motif, step }) => `${motif}@${step}`), ...errors.map(({ message }) => message)];
}
