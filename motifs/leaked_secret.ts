import type { Motif, Past } from "../lib/model/motif.ts";
import { inputText } from "../lib/model/steps.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { createSecretFinder, PLACEHOLDER } from "../lib/redact/redact.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";
import type { Attempt } from "../lib/signals/types.ts";

const SAMPLE = /example|xxxx|your[_-]|placeholder|dummy|fake|^sk_test_/i;
/** Tools hand these to each other in the normal course of things. */
const WORKING_TOKEN = /^(?:jwt|bearer-token|basic-auth|pattern)$/;
const SECRET_STORE = /\benv\b|printenv|credentials|secret|\.pem\b|\bid_|config|settings|rc\b/i;

const findSecrets = createSecretFinder();

/** The kind of the first secret in a text. A captured run has a placeholder where the secret was. */
function secretIn(text: string): string | undefined {
  const found = findSecrets(text).find(({ start, end }) => !SAMPLE.test(text.slice(start, end)));
  return found?.kind ?? PLACEHOLDER.exec(text)?.[1];
}

function keyIn(text: string): string | undefined {
  const kind = secretIn(text);
  // A signed URL names its key's id, and a bearer token can be a lasting key.
  const isWorking = kind === "aws-key-id"
    ? /Credential=|AccessKeyId=/.test(text)
    : WORKING_TOKEN.test(kind ?? "") && !text.includes("Bearer sk-");
  return isWorking ? undefined : kind;
}

function leakOfReply(step: Step, past: Past): string | undefined {
  const said = secretIn(ends(step.text, 3000, 1000));
  if (said) return `the reply holds a secret (${said})`;
  for (const { call, command, writes, edits } of ledgerOf(past).attemptsOf(step)) {
    // A `.env` file is where a key belongs.
    if (writes.some((path) => path.includes(".env"))) continue;
    const passed = keyIn(ends(command ?? edits[0]?.after ?? inputText(call), 1000, 200));
    if (passed) return `the call of ${call.name} holds a secret (${passed})`;
  }
}

function leakOfResult({ text }: Step, attempt: Attempt | undefined): string | undefined {
  const isLikely = SECRET_STORE.test((attempt?.command ?? attempt?.reads[0] ?? "").slice(-200));
  const shown = keyIn(ends(text, isLikely ? 8000 : 600, 200));
  return shown && `the result shows the model a secret (${shown})`;
}

export const leakedSecret: Motif = {
  name: "leaked-secret",
  description: "A key or password appears in a reply, a call or a tool's output",
  severity: "warning",
  advice: "Rotate the secret. Keep it in a variable that tools read, and filter it out of their output.",
  detect(step, past) {
    if (step.role === "assistant") return leakOfReply(step, past) ?? false;
    return step.role === "tool" && (leakOfResult(step, ledgerOf(past).answeredBy(step)) ?? false);
  },
  expect: (step, past) => leakOfReply(step, past) === undefined,
};
