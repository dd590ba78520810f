// Most of a log's bytes are envelopes, and second copies of tool output. In a line of the usual layout only the one
// block that matters is parsed. Any line that differs is parsed whole.

import { asNumber, asObject } from "../../../model/json.ts";
import type { Message } from "../../../wire/dialect.ts";
import type { RawLine, Shortcut } from "../../format.ts";
import { parseJson } from "../../json_text.ts";
import { MB } from "../../limits.ts";
import { asTime } from "../../values.ts";
import * as layout from "./layout.ts";
import { copied, LogLine, logLineOf, messagesOf, type ReplyFacts, replyFactsOf } from "./log_line.ts";
import type { Transcript } from "./transcript.ts";

const LONG_LINE = 16 * 1024;
/** Past this much of a file, ids are copied out of their lines, or a long log would stay in memory. */
const UNCOPIED_BYTES = 4 * MB;

const HOLLOW_TEXT: Message[] = [{ role: "assistant", text: "", toolCalls: [] }];
const HOLLOW_RESULT: Message[] = [{ role: "tool", text: "", toolCalls: [] }];

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function isAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

function withoutImages(raw: RawLine): string {
  let text = "";
  let from = 0;
  while (from >= 0 && isAt(layout.IMAGE_DATA, raw.latin1, from)) {
    text += raw.decode(from, layout.IMAGE_DATA.lastIndex);
    from = raw.latin1.indexOf('"', layout.IMAGE_DATA.lastIndex);
  }
  return from < 0 ? text : text + raw.decode(from);
}

/** `ending` runs from the `]` after a reply's blocks to the end of its message. */
function factsIn(ending: string): ReplyFacts {
  const usual = matchAt(layout.USUAL_FACTS, ending, 0);
  if (!usual) return replyFactsOf(asObject(JSON.parse(`{${ending.slice(2)}`)));
  const usage = {
    input_tokens: +usual[2],
    cache_creation_input_tokens: +usual[3],
    cache_read_input_tokens: +usual[4],
    cache_creation: { ephemeral_1h_input_tokens: +(usual[5] ?? 0) },
    output_tokens: +usual[6],
  };
  return replyFactsOf({ stop_reason: usual[1], usage });
}

/** Where the blocks of a reply end, or -1. */
function endOfContent(text: string, from: number): number {
  const usual = text.indexOf('],"stop_reason":', from);
  return usual >= 0 ? usual : text.indexOf('],"container":null,"stop_reason":', from);
}

function endOfMessage(text: string, from: number): number {
  return isAt(layout.MESSAGE_END, text, from) ? layout.MESSAGE_END.lastIndex : -1;
}

function isBookkeeping(text: string): boolean {
  if (layout.SNAPSHOT.test(text)) return !layout.NOT_IN_SNAPSHOT.test(text);
  if (isAt(layout.COPY, text, 0)) return !isAt(layout.OWNER, text, layout.COPY.lastIndex);
  return layout.SETTING.test(text);
}

/** Whether a line of a newer version is whole. An older one has no such sign. */
function endsAsUsual(text: string): boolean {
  return isAt(layout.TRAILING_FOLDER, text, text.lastIndexOf(',"cwd":"'));
}

/** Adds the usual lines of one file to a transcript. For an outline it does not even parse their blocks. */
export class ClaudeCodeShortcut implements Shortcut {
  readonly #envelope: RegExp;
  readonly #oldEnvelope: RegExp;
  /** The lines of one reply mostly end alike. */
  #lastEnding = "";
  #lastFacts: ReplyFacts = replyFactsOf({});
  #lastHour = "none";
  #lastHourTime = NaN;
  #bytesRead = 0;

  constructor(readonly transcript: Transcript, readonly outline: boolean) {
    this.#envelope = transcript.isOneConversation ? layout.ENVELOPE : layout.MAIN_ENVELOPE;
    this.#oldEnvelope = transcript.isOneConversation ? layout.OLD_ENVELOPE : layout.OLD_MAIN_ENVELOPE;
  }

  take(raw: RawLine): boolean {
    const text = raw.latin1;
    this.#bytesRead += text.length;
    // A line may be torn, or have another written onto its torn end.
    if (text[text.length - 1] !== "}") return false;
    const isOld = this.#oldEnvelope.test(text);
    if (!isOld && !this.#envelope.test(text)) return isBookkeeping(text);
    if (text.includes('Uuid":', 14) && !isAt(layout.BRANCHED, text, text.indexOf('Uuid":', 14))) return false;
    const at = text.indexOf("{", 1);
    let line;
    try {
      line = this.#reply(raw, at, isOld) ?? this.#result(raw, at, isOld) ?? this.#withImages(raw, at);
    } catch {
      // The whole parse says what is wrong with the line.
      return false;
    }
    if (line) this.transcript.add(line);
    return line !== undefined ||
      ((isAt(layout.PROGRESS, text, at) || layout.NOTICE.test(text)) && (isOld || endsAsUsual(text)));
  }

  #reply(raw: RawLine, at: number, isOld: boolean): LogLine | undefined {
    const text = raw.latin1;
    const start = matchAt(layout.REPLY_START, text, at);
    if (!start) return undefined;
    const first = layout.REPLY_START.lastIndex;
    const last = endOfContent(text, first);
    if (last < 0) return undefined;
    const known = last + this.#lastEnding.length;
    const isAlike = text.slice(last, known) === this.#lastEnding;
    const from = isAlike && known > last ? known - 1 : last;
    const oldEnd = isOld ? matchAt(layout.OLD_REPLY_END, text, from) : null;
    const closed = oldEnd ? oldEnd.index + 1 : endOfMessage(text, from);
    const end = oldEnd ?? (closed < 0 ? null : matchAt(layout.REPLY_END, text, closed));
    if (!end) return undefined;
    if (!isAlike || closed !== known) {
      const ending = text.slice(last, closed);
      this.#lastFacts = factsIn(ending);
      this.#lastEnding = ending;
    }
    const hollow = start[4] && this.outline ? this.#hollowCall(start[4]) : HOLLOW_TEXT;
    const line = this.#lineOf(raw, first, last, end, hollow);
    const model = start[1] ?? start[3];
    line.messageId = this.#kept(start[2]);
    line.model = model && this.#kept(model);
    line.reply = this.#lastFacts;
    return line;
  }

  #result(raw: RawLine, at: number, isOld: boolean): LogLine | undefined {
    if (!isAt(layout.RESULT_START, raw.latin1, at)) return undefined;
    const first = layout.RESULT_START.lastIndex;
    const last = raw.latin1.indexOf(']},"uuid":"', first);
    const end = last > 0 && matchAt(layout.RESULT_END, raw.latin1, last);
    return end && (isOld || endsAsUsual(raw.latin1))
      ? this.#lineOf(raw, first, last, end, HOLLOW_RESULT)
      : undefined;
  }

  #withImages(raw: RawLine, at: number): LogLine | undefined {
    const isLongPrompt = raw.latin1.length > LONG_LINE && raw.latin1.startsWith('{"role":"user"', at);
    return isLongPrompt ? logLineOf(parseJson(withoutImages(raw))) : undefined;
  }

  #hollowCall(id: string): Message[] {
    return [{ role: "assistant", text: "", toolCalls: [{ id: this.#kept(id), name: "", input: null }] }];
  }

  #kept(piece: string): string {
    return this.#bytesRead > UNCOPIED_BYTES ? copied(piece) : piece;
  }

  /** Reads `2025-03-09T14:05:09.123Z`. Parsing the date is slow, so it is done once for each hour. */
  #timeOf(text: string): number | undefined {
    if (text.length !== 24) return asTime(text);
    if (text.slice(0, 14) !== this.#lastHour) {
      this.#lastHour = text.slice(0, 14);
      this.#lastHourTime = Date.parse(`${this.#lastHour}00:00Z`);
    }
    const rest = text.slice(14);
    const digit = (index: number) => rest.charCodeAt(index) - 0x30;
    const seconds = digit(0) * 600 + digit(1) * 60 + digit(3) * 10 + digit(4);
    return asNumber(this.#lastHourTime + seconds * 1000 + digit(6) * 100 + digit(7) * 10 + digit(8));
  }

  /** The blocks lie from `first` to `last`. For an outline, `hollow` stands for them if there is only one. */
  #lineOf(raw: RawLine, first: number, last: number, end: RegExpExecArray, hollow: Message[]): LogLine {
    const line = new LogLine();
    line.uuid = this.#kept(end[1]);
    line.time = this.#timeOf(end[2]);
    const isHollow = this.outline && !raw.latin1.slice(first, last).includes('},{"');
    const role = hollow === HOLLOW_RESULT ? "user" : "assistant";
    line.messages = isHollow ? hollow : messagesOf(role, parseJson(raw.decode(first - 1, last + 1)));
    return line;
  }
}
