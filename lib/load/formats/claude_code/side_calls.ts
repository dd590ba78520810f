// The calls that Claude Code makes for itself, such as a compaction, are in a file of their own.

import { asObject, asString } from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import type { Input } from "../../format.ts";
import { asTime } from "../../values.ts";
import type { Session } from "./session.ts";

export function isSideCallFile({ name }: Input): boolean {
  return name.endsWith("calls.jsonl.record");
}

/** One line says what was sent, and a later one of the same `source` what came back. */
export function addSideCalls(session: Session, file: Input, warn: (message: string) => void): void {
  const asked = new Map<string, { model?: string; time?: number }>();
  session.startFile();
  for (const { value } of file.records(warn)) {
    const { attachment, timestamp } = asObject(value);
    const { type, source, sent, came } = asObject(attachment);
    if (type !== "model_call") continue;
    const name = source === "compact" ? "compaction" : asString(source) ?? "model call";
    const end = asTime(timestamp);
    if (sent) asked.set(name, { model: asString(asObject(sent).model), time: end });
    const usage = anthropic.readUsage(asObject(came).usage);
    const { model, time = end } = asked.get(name) ?? {};
    if (usage) session.addSideCall({ name, model, usage, start: time, end });
  }
}
