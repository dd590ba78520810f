import type { JsonObject } from "../../../model/json.ts";
import type { BodyRedactor } from "../../../redact/body.ts";
import { carriesCredential, redactUrl } from "../../../redact/credentials.ts";
import { placeholder } from "../../../redact/redact.ts";

/** A user's pattern, such as one for account numbers, must not match these. */
const NOT_TEXT: ReadonlySet<string> = new Set([
  "traceId",
  "spanId",
  "parentSpanId",
  "startTimeUnixNano",
  "endTimeUnixNano",
  "timeUnixNano",
  "observedTimeUnixNano",
  "intValue",
  "bytesValue",
]);
const CREDENTIAL_ATTRIBUTE =
  /(?:^|[._-])(?:api[._-]?key|password|secret|authorization|(?:access|auth)[._-]token)$/i;

function holdsCredential(key: string): boolean {
  const header = key.indexOf(".header");
  return header < 0 ? CREDENTIAL_ATTRIBUTE.test(key) : carriesCredential(key.slice(key.lastIndexOf(".") + 1));
}

/** Attributes often hold JSON, which must stay valid. */
function redactText(text: string, redactor: BodyRedactor): string {
  if (/^\s*(?:\{\s*"|\[\s*[{"[])/.test(text)) return redactor.json(text);
  return /^https?:\/\/\S+$/.test(text) ? redactUrl(text, redactor.text) : redactor.text(text);
}

/** Removes the secrets from any part of an OTLP request, in place. */
export function redactOtlp(part: unknown, redactor: BodyRedactor): void {
  if (typeof part !== "object" || part === null) return;
  if (Array.isArray(part)) {
    for (const item of part) redactOtlp(item, redactor);
    return;
  }
  const fields = part as JsonObject;
  if (typeof fields.key === "string" && holdsCredential(fields.key)) {
    fields.value = { stringValue: placeholder("credential") };
  }
  for (const name in fields) {
    const value = fields[name];
    if (typeof value !== "string") redactOtlp(value, redactor);
    else if (!NOT_TEXT.has(name)) fields[name] = redactText(value, redactor);
  }
}
