import type { Motif, Past } from "../lib/model/motif.ts";
import { inputText } from "../lib/model/steps.ts";
import type { Step } from "../lib/model/trajectory.ts";
import type { Secret } from "../lib/redact/find.ts";
import { createSecretFinder, PLACEHOLDER } from "../lib/redact/redact.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";

const SAMPLE = /example|xxxx|your[_-]|placeholder|dummy|fake|^sk_test_/i;
/** A password that is only the word for one, as in `pass%40word` and `secret123`. */
const SAMPLE_PASSWORD =
  /^(?:my|test|some|user)?[\W_]?(?:p(?:a|%40)ss|pwd|secret|test|changeme|foo)(?:w[o0]?r?d|bar|%\w\w|[\W\d_]){0,12}$/i;
const SAMPLE_HOST = /^@(?:host(?:name)?|(?:[\w-]+\.)*(?:example(?:\.\w+)?|test|invalid))(?![\w.-])/i;
/** Tools hand these to each other in the normal course of things. */
const WORKING_TOKEN = /^(?:jwt|bearer-token|basic-auth|pattern)$/;
const PLACEHOLDERS = new RegExp(PLACEHOLDER, "g");

const findSecrets = createSecretFinder();

function isSample({ kind, start, end }: Secret, text: string): boolean {
  const value = text.slice(start, end);
  return SAMPLE.test(value) ||
    (kind === "url-password" && (SAMPLE_PASSWORD.test(value) || SAMPLE_HOST.test(text.slice(end, end + 80))));
}

/** A captured run has a placeholder where the secret was. */
function secretsIn(text: string): Secret[] {
  if (text === "") return [];
  const found = findSecrets(text);
  if (text.includes("[REDACTED:")) {
    for (const { 0: whole, 1: kind, index } of text.matchAll(PLACEHOLDERS)) {
      found.push({ kind, start: index, end: index + whole.length });
    }
  }
  return found.length > 0 ? found.filter((secret) => !isSample(secret, text)) : found;
}

/** The kind of the first lasting key in a text. */
function keyIn(text: string): string | undefined {
  // A signed URL names its key's id, and a bearer token can be a lasting key.
  return secretsIn(text).find(({ kind, start }) =>
    kind === "aws-key-id"
      ? !/(?:Credential|AccessKeyId)=$/.test(text.slice(Math.max(0, start - 12), start))
      : !WORKING_TOKEN.test(kind) || text.startsWith("sk-", start)
  )?.kind;
}

function leakOfReply(step: Step, past: Past): string | undefined {
  const [said] = secretsIn(step.text);
  if (said) return `the reply holds a secret (${said.kind})`;
  for (const { call, command, writes, edits } of ledgerOf(past).attemptsOf(step)) {
    // A `.env` file is where a key belongs.
    if (writes.some((path) => path.includes(".env"))) continue;
    // A call that is written in the text has been read with it.
    if (call.inText) continue;
    const passed = keyIn(command ?? edits[0]?.after ?? inputText(call));
    if (passed) return `the call of ${call.name} holds a secret (${passed})`;
  }
}

/** Stays quiet on sample keys and passwords; writing a `.env` file. */
export const leakedSecret: Motif = {
  name: "leaked-secret",
  description: "A key or password appears in a reply, a call or a tool's output",
  severity: "warning",
  advice: "Rotate the secret. Keep it in a variable that tools read, and filter it out of their output.",
  detect(step, past) {
    if (step.role === "assistant") return leakOfReply(step, past) ?? false;
    const shown = step.role === "tool" ? keyIn(step.text) : undefined;
    return shown !== undefined && `the result shows the model a secret (${shown})`;
  },
  expect: (step, past) => leakOfReply(step, past) === undefined,
};
