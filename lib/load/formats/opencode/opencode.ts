// OpenCode's database, the JSON files that it kept before, its exports, and the events of `run --format json`.

import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { ofType } from "../../../wire/message.ts";
import { warnIn } from "../../beside.ts";
import { Database, hasTables, isDatabase, objectIn } from "../../database.ts";
import { allItems } from "../../each_run.ts";
import type { Format, Input } from "../../format.ts";
import { rewoundThread, RunBuilder } from "../../run_builder.ts";
import { familiesOf } from "../../session_trees.ts";
import { eachSession, runOfSession, type SessionThread } from "../../sessions.ts";
import { stepsOf, type StoredMessage } from "./messages.ts";

interface Session extends JsonObject {
  messages(): StoredMessage[];
}

const isSessionId = (id: unknown) => typeof id === "string" && id.startsWith("ses_");
const isSessionFile = (value: unknown) => isObject(value) && isSessionId(value.id) && isObject(value.time);
const isExport = (value: unknown) => isObject(value) && isSessionFile(value.info) && "messages" in value;
const isEvent = (value: unknown) =>
  isObject(value) && isSessionId(value.sessionID) && "timestamp" in value &&
  ("part" in value || "error" in value);

export const openCode: Format = {
  detect: (input) =>
    input.head.some((value) => isExport(value) || isEvent(value)) || isSessionFile(input.head[0]) ||
    hasTables(input, "session", "message", "part") || hasTables(input, "session_v2", "session_message"),
  *read(input) {
    const warnings: string[] = [];
    const warn = (message: string) => warnings.push(message);
    using database = isDatabase(input) ? Database.of(input) : undefined;
    const isOutput = input.head.some(isEvent);
    const sessions = database
      ? inDatabase(database)
      : isOutput
      ? inEvents(input, warn)
      : inFiles(input, warn);
    const families = familiesOf(sessions, ({ parentID }) => parentID)
      .sort(([a], [b]) => Number(b.session.time_updated) - Number(a.session.time_updated) || 0);
    yield* eachSession(families, ([{ session }]) => session.id, (family): Trajectory[] => {
      const run = new RunBuilder();
      const undone: SessionThread[] = [];
      const threads = family.map(({ session, parent }, place) => {
        const messages = session.messages();
        const byMessage = messages.map((message) => {
          const { id, role, type } = message.info;
          const read = stepsOf(message, session.version);
          if (!read) run.skip(ofType("message", role ?? type), `message ${id}`);
          return read ?? [];
        });
        // What `/undo` takes back stays until the next prompt.
        const { messageID } = asObject(parseIfJson(session.revert));
        const cut = messageID ? messages.findIndex(({ info }) => info.id === messageID) : -1;
        if (cut >= 0) undone.push({ ...rewoundThread(place), steps: byMessage.splice(cut).flat() });
        return { label: asString(session.agent ?? messages[0]?.info.agent), parent, steps: byMessage.flat() };
      });
      const { id, version, location, directory = asObject(location).directory } = family[0].session;
      const idScope = isOutput ? "opencode-output" : "opencode";
      return runOfSession(run, [...threads, ...undone], {
        id: String(id),
        idScope,
        format: "opencode",
        stated: { version, cwd: directory },
      });
    }, warnings);
  },
};

function withParts(messages: JsonObject[], parts: Map<unknown, JsonObject[]>): StoredMessage[] {
  return messages.map((info) => ({ info, parts: parts.get(info.id) ?? asObjects(info.content) }));
}

/** Oldest first. A session that version 2 took over is in both versions' tables. */
function inDatabase(database: Database): Session[] {
  const rowsOf = (table: string, order: string, session: unknown): JsonObject[] =>
    database.rows(`select * from ${table} where session_id = ? order by ${order}`, String(session))
      .map(({ id, type, message_id, data }) => ({ id, type, messageID: message_id, ...objectIn(data) }));
  const messagesIn = (table: string, id: unknown) => {
    if (table === "session_v2") return withParts(rowsOf("session_message", "seq", id), new Map());
    const parts = Map.groupBy(rowsOf("part", "id", id), ({ messageID }) => messageID);
    return withParts(rowsOf("message", "time_created, id", id), parts);
  };
  const sessions = new Map<unknown, Session>();
  for (const table of ["session", "session_v2"].filter((table) => database.has(table))) {
    for (const row of database.rows(`select * from ${table} order by time_created`)) {
      const older = sessions.get(row.id);
      const messages = () => {
        const found = messagesIn(table, row.id);
        return found.length > 0 ? found : older?.messages() ?? [];
      };
      sessions.set(row.id, { ...row, parentID: row.parent_id, messages });
    }
  }
  return [...sessions.values()];
}

/** Exports, or a session's file with those of its messages, parts and sub-agents. */
function inFiles(input: Input, warn: (message: string) => void): Session[] {
  const values = [input, ...input.parts].flatMap((file) =>
    Array.from(file.records(file === input ? warn : warnIn(file, warn)), ({ value }) => asObject(value))
  );
  const parts = Map.groupBy(values.filter(({ messageID }) => messageID), ({ messageID }) => messageID);
  const messages = Map.groupBy(values.filter(({ role }) => role), ({ sessionID }) => sessionID);
  return values.flatMap((value): Session[] => {
    if (isSessionFile(value)) {
      return [{
        ...value,
        messages: () => withParts(messages.get(value.id) ?? [], parts),
      }];
    }
    if (!isExport(value)) return [];
    const exported = asObjects(value.messages).map((message) => ({
      info: asObject(message.info ?? message),
      parts: asObjects(message.parts ?? message.content),
    }));
    return [{ ...asObject(value.info), messages: () => exported }];
  });
}

/** The events are the parts of replies. They have neither the prompt nor the model. */
function inEvents(input: Input, warn: (message: string) => void): Session[] {
  const events = Array.from(allItems(input, warn)).flatMap(({ value, where }) => {
    if (!isEvent(value)) warn(`${where}: not an event of OpenCode's; skipped`);
    return isEvent(value) ? [asObject(value)] : [];
  });
  return Array.from(Map.groupBy(events, ({ sessionID }) => sessionID), ([id, own]) => {
    const replies = Map.groupBy(own, (event) => asObject(event.part).messageID ?? event);
    const messages = Array.from(replies, ([id, some]) => {
      const time = { created: some[0].timestamp, completed: some.at(-1)!.timestamp };
      return {
        info: { id, role: "assistant", time, error: some[0].error },
        parts: asObjects(some.map(({ part }) => part)),
      };
    });
    return { id, messages: () => messages };
  });
}
