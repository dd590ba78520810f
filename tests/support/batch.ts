// A scripted stand-in for whatever runs a batch.

import { existsSync } from "node:fs";
import { join } from "node:path";

export function pendingIn(folder) {
  const file = join(folder, "requests.jsonl");
  return existsSync(file)
    ? Deno.readTextFileSync(file).trim().split("\n").map((line) => JSON.parse(line))
    : [];
}

/** A line of OpenAI's output file. `answer` is the reply's text, or a value to send as its JSON. */
export function outputLine(custom_id, answer) {
  const content = typeof answer === "string" ? answer : JSON.stringify(answer);
  const body = {
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: 1000, completion_tokens: 100 },
  };
  return JSON.stringify({ id: "batch_req_1", custom_id, response: { status_code: 200, body }, error: null });
}

/** Answers each pending request with `script(data, body)`, and gives their number. */
export function answerBatch(folder, script) {
  const lines = pendingIn(folder).map(({ custom_id, body }) =>
    outputLine(custom_id, script(JSON.parse(body.messages[1].content), body))
  );
  if (lines.length) {
    Deno.writeTextFileSync(join(folder, `${crypto.randomUUID()}.jsonl`), lines.reverse().join("\n"));
  }
  return lines.length;
}
