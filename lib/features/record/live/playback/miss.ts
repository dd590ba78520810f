import { count } from "../../../../model/text.ts";
import type { Redactor } from "../../../../redact/redact.ts";
import { differenceOf, type Mismatch } from "./difference.ts";
import { comparedBody, type ComparedRequest, type RecordedCall } from "./recorded_calls.ts";
import type { Volatile } from "./volatile.ts";

const [COUNTED, SHOWN] = [20, 3];
const [BEFORE, AFTER] = [30, 90];

/** Redacted before it is cut, since part of a secret would not be known as one. */
function around(value: unknown, at: number, redact: Redactor): string {
  if (value === undefined) return "(nothing)";
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  const text = redact(whole);
  const start = Math.max(0, Math.min(redact(whole.slice(0, at)).length, text.length) - BEFORE);
  const end = start + BEFORE + AFTER;
  const piece = text.slice(start, end).toWellFormed().replace(/\r/g, "\\r").replace(/\n/g, "\\n");
  return `${start > 0 ? "…" : ""}${piece}${end < text.length ? "…" : ""}`;
}

function linesOf({ path, recorded, live, at = [0, 0] }: Mismatch, redact: Redactor): string[] {
  return [
    `  ${path || "the body"}`,
    `    recorded: ${around(recorded, at[0], redact)}`,
    `    now:      ${around(live, at[1], redact)}`,
  ];
}

/** Names the candidate that is nearest to a request which matched none, and shows how they differ. */
export function describeMiss(
  asked: ComparedRequest,
  candidates: RecordedCall[],
  volatile: Volatile,
  redact: Redactor,
): string {
  const compared = candidates.map((recorded) => {
    const { mismatches } = differenceOf(comparedBody(recorded.request()), asked.body, volatile, COUNTED);
    if (recorded.endpoint !== asked.endpoint) {
      mismatches.unshift({ path: "the endpoint", recorded: recorded.endpoint, live: asked.endpoint });
    }
    return { step: recorded.step.index, mismatches, agreed: mismatches[0]?.at?.[0] ?? 0 };
  });
  const [{ step, mismatches }] = compared.sort((a, b) =>
    a.mismatches.length - b.mismatches.length || b.agreed - a.agreed
  );
  if (mismatches.length === 0) return `It repeats the request of step ${step}, which has had its reply.`;
  const places = `${count(mismatches.length, "place")}${mismatches.length >= COUNTED ? " or more" : ""}`;
  return [
    `The nearest is that of step ${step}, which differs in ${places}:`,
    ...mismatches.slice(0, SHOWN).flatMap((mismatch) => linesOf(mismatch, redact)),
  ].join("\n");
}
