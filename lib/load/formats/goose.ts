// Goose's `sessions.db`, the JSONL files that it kept before, and `goose session export --format json`.

import { asArray, asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import {
  joinReplies,
  mediaPlaceholder,
  messagesOf,
  type Piece,
  toolCall,
  toolResult,
} from "../../wire/message.ts";
import type { Message } from "../../wire/dialect.ts";
import { readUsage, usageOf } from "../../wire/usage.ts";
import { Database, hasTables, isDatabase, objectIn, parseCell } from "../database.ts";
import type { Format, Input } from "../format.ts";
import { readPart } from "../messages/parts.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { familiesOf, type Family } from "../session_trees.ts";
import { eachSession, runOfSession } from "../sessions.ts";
import { asText, asTime, knownCost } from "../values.ts";

/** Blocks that are for the person at the screen, and that no model sees. */
const FOR_THE_SCREEN =
  /^(toolConfirmationRequest|actionRequired|systemNotification|contextLengthExceeded|redactedThinking|error)$/;

/** An export, or the first line of an older file. The oldest have no working folder. */
function isSession(value: unknown): value is JsonObject {
  const has = (...names: string[]) => names.every((name) => name in asObject(value));
  return has("working_dir", "conversation") || has("message_count", "working_dir") ||
    (has("message_count", "description") && (has("total_tokens") || has("extension_data")));
}

export const goose: Format = {
  detect: (input) => isSession(input.head[0]) || hasTables(input, "sessions", "messages", "schema_version"),
  read(input) {
    if (isDatabase(input)) return readDatabase(input);
    const run = new RunBuilder();
    const [header, ...lines] = Array.from(input.records(run.warn), ({ value }) => asObject(value));
    const messages = lines.length > 0 ? lines : asObjects(header.conversation);
    return runOf([{ session: { ...header, id: header.id || input.stem } }], () => messages, run);
  },
};

function* readDatabase(input: Input): Generator<Trajectory> {
  using database = Database.of(input);
  const load = ({ id }: JsonObject) =>
    database.rows("select * from messages where session_id = ? order by id", String(id)).map((row) => ({
      id: row.message_id,
      role: row.role,
      created: row.created_timestamp,
      content: parseCell(row.content_json),
      metadata: objectIn(row.metadata_json),
    }));
  const sessions = database.rows("select * from sessions order by created_at, id");
  const families = familiesOf(sessions, (row) => row.session_type === "sub_agent" && row.parent_session_id)
    .sort(([a], [b]) => asText(b.session.updated_at).localeCompare(asText(a.session.updated_at)));
  yield* eachSession(families, ([{ session }]) => session.id, (family) => runOf(family, load));
}

function runOf(
  family: Family<JsonObject>,
  load: (session: JsonObject) => JsonObject[],
  run = new RunBuilder(),
): Trajectory[] {
  const threads = family.map(({ session, parent }) => {
    const model = asString(objectIn(session.model_config_json ?? session.model_config).model_name);
    return { parent, steps: stepsOf(load(session), model) };
  });
  const [{ session }] = family;
  const usage = readUsage(session.accumulated_usage) ??
    usageOf({
      input: session.accumulated_input_tokens,
      output: session.accumulated_output_tokens,
      cacheRead: session.accumulated_cache_read_tokens,
      cacheWrite: session.accumulated_cache_write_tokens,
    });
  return runOfSession(run, threads, {
    id: asText(session.id),
    idScope: "goose",
    format: "goose",
    stated: { cwd: session.working_dir },
    // A session's totals are its own, so with sub-agents the replies' counts say more.
    totals: family.length === 1 ? { usage, cost: knownCost(session.accumulated_cost) } : undefined,
  });
}

function stepsOf(messages: JsonObject[], model?: string): StepDraft[] {
  const steps: StepDraft[] = [];
  for (const message of messages) {
    const { userVisible, usage: counts, inference } = asObject(message.metadata);
    const blocks = asObjects(message.content);
    const role = message.role === "assistant" ? "assistant" : "user";
    const error = asString(blocks.find(({ type }) => type === "error")?.message);
    const seen = blocks.filter(({ type }) => !FOR_THE_SCREEN.test(String(type)));
    if (seen.length === 0 && !error) continue;
    for (const said of messagesOf(role, seen.map(pieceOf))) {
      const step: StepDraft = { ...said, end: asTime(message.created) };
      if (said.role !== "tool") step.injected = userVisible === false;
      if (said.role === "assistant" && !step.injected) {
        const { resolvedModel, requestedModel } = asObject(inference);
        Object.assign(step, spendingOf(asObject(counts), message.id));
        Object.assign(step, { error, model: asString(resolvedModel ?? requestedModel) ?? model });
      }
      // One reply's thinking, text and calls can each be a message.
      const last = steps.at(-1);
      const goesOn = last?.role === "assistant" && step.role === "assistant" && !last.injected &&
        !step.injected && !(last.usage && step.usage);
      if (goesOn) steps[steps.length - 1] = joinReplies([last, step] as Message[])[0];
      else steps.push(step);
    }
  }
  return steps;
}

function spendingOf(counts: JsonObject, id: unknown): Partial<StepDraft> {
  const usage = readUsage(counts);
  // A fork copies messages with their ids.
  return usage ? { usage, cost: knownCost(counts.cost), messageId: asString(id) } : {};
}

function pieceOf(block: JsonObject): Piece {
  const { value, error, status } = asObject(block.toolCall ?? block.toolResult);
  switch (block.type) {
    case "toolRequest":
    case "frontendToolRequest":
      // Of a call that Goose could not parse, only the complaint is kept.
      return status === "error"
        ? { call: toolCall(block.id, "unparsed", asText(error)) }
        : { call: toolCall(block.id, asObject(value).name, asObject(value).arguments) };
    case "toolResponse": {
      const text = status === "error" ? asText(error) : resultText(asObject(value).content ?? value);
      const failed = status === "error" || asObject(value).isError === true;
      return { result: toolResult(block.id, text, { failed }) };
    }
    default:
      return readPart(block);
  }
}

/** A tool can give its output twice: once for the model, and once for the person. */
function resultText(content: unknown): string {
  return asObjects(content).flatMap(({ type, text, resource, annotations }) => {
    const { audience = ["assistant"] } = asObject(annotations);
    if (audience !== null && !asArray(audience).includes("assistant")) return [];
    return asString(text ?? asObject(resource).text) ?? mediaPlaceholder(type);
  }).join("\n");
}
