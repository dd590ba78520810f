// The `store.db` in which Cursor's CLI keeps one chat: messages of the AI SDK, listed by a Protobuf record.

import { Buffer } from "node:buffer";
import { asObject, asString, type JsonObject } from "../../../model/json.ts";
import { Database, hasTables, objectIn } from "../../database.ts";
import type { Format } from "../../format.ts";
import { parseMessage } from "../../messages/message.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { runOfSession } from "../../sessions.ts";
import { asText, asTime, exitError } from "../../values.ts";
import { withoutContext } from "./transcript.ts";

/** Fields of the chat's record. An archive lists, under `MESSAGES`, those that a summary replaced. */
const MESSAGES = 1;
const ARCHIVES = 13;

/** The ids of the blobs that one field of a Protobuf record lists. */
function idsIn(record: unknown, field: number): string[] {
  const bytes = record instanceof Uint8Array ? record : new Uint8Array();
  const ids: string[] = [];
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) break;
    }
    return value;
  };
  while (at < bytes.length) {
    const tag = varint();
    const value = tag % 8 === 0 || tag % 8 === 2 ? varint() : 0;
    const length = tag % 8 === 2 ? value : tag % 8 === 1 ? 8 : tag % 8 === 5 ? 4 : 0;
    if (tag === field * 8 + 2) ids.push(Buffer.from(bytes.subarray(at, at + length)).toString("hex"));
    at += length;
  }
  return ids;
}

export const cursorChat: Format = {
  detect: (input) => hasTables(input, "blobs", "meta"),
  read(input) {
    using database = Database.of(input);
    const run = new RunBuilder();
    const [row] = database.rows("select value from meta where key = '0'");
    const meta = objectIn(Buffer.from(asText(row?.value), "hex"));
    const blob = (id: string) => database.rows("select data from blobs where id = ?", id)[0]?.data;
    const root = blob(asText(meta.latestRootBlobId));
    const archived = idsIn(root, ARCHIVES).flatMap((id) => idsIn(blob(id), MESSAGES));
    const steps = [...archived, ...idsIn(root, MESSAGES)].flatMap((id, place) => {
      const said = stepsOf(objectIn(blob(id)), asString(meta.lastUsedModel));
      if (said.length === 0) run.skip("message", `message ${place}`);
      return said;
    });
    if (steps[0]) steps[0].end = asTime(meta.createdAt);
    const id = asString(meta.agentId);
    return runOfSession(run, [{ steps }], {
      id: id ?? input.stem,
      idScope: id && "cursor",
      format: "cursor",
    });
  },
};

function stepsOf(message: JsonObject, model?: string): StepDraft[] {
  const { highLevelToolCallResult, isSummary } = asObject(asObject(message.providerOptions).cursor);
  return parseMessage(message).map(withoutContext).map((step) => {
    if (step.role === "assistant") return { ...step, model: step.model ?? model };
    if (step.role !== "tool") return isSummary === true ? { ...step, injected: true } : step;
    const flagged = asObject(highLevelToolCallResult).isError === true
      ? step.text || "The tool failed."
      : undefined;
    return { ...step, error: exitError(step.text?.match(/^Exit code: (\d+)/)?.[1]) ?? step.error ?? flagged };
  });
}
