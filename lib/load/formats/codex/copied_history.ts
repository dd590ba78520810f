// A fork's file can start with a copy of its parent's lines, token counts and all, under new times.

import { asString, type JsonObject } from "../../../model/json.ts";

/** The copy is written at once, and no model answers this soon. */
const PAUSE_MS = 250;
/** A UUID of version 7, which sorts by time. */
const TIMED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;

export class CopiedHistory {
  /** The session that the latest line was copied from, if it was. */
  from?: string;
  #session = "";
  #time = NaN;
  #hasTurnIds = false;

  start({ id, forked_from_id }: JsonObject, time: number | undefined): void {
    this.from = time === undefined ? undefined : asString(forked_from_id);
    [this.#session, this.#time] = [asString(id) ?? "", time ?? NaN];
  }

  /** The copy ends with the first turn that is younger than the session. Where turns have no ids, a pause ends it. */
  follow({ turn_id }: JsonObject, time: number | undefined): void {
    const turn = asString(turn_id) ?? "";
    const isTimed = TIMED_ID.test(turn) && TIMED_ID.test(this.#session);
    const hasPaused = time === undefined || time > this.#time + PAUSE_MS;
    if (isTimed ? turn >= this.#session : hasPaused && !this.#hasTurnIds) this.from = undefined;
    this.#hasTurnIds ||= isTimed;
    this.#time = Math.max(this.#time, time ?? 0);
  }
}
