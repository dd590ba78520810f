// What is typed while the agent works waits in a queue. If the running turn takes it, the log may have no message for it.

import { asString, type JsonObject } from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";

export interface QueuedPrompt {
  text: string;
  line: JsonObject;
}

export class PromptQueue {
  /** `isLogged` is set once a message of the log has repeated it. */
  #waiting: { text: string; isLogged?: boolean }[] = [];
  #taken: QueuedPrompt[] = [];
  /** The texts that became steps, and that a message may yet repeat. */
  #given: string[] = [];

  add(line: JsonObject): void {
    const { operation, content, reason } = line;
    const text = content ? anthropic.readItem({ role: "user", content })[0].text : undefined;
    if (operation === "enqueue") return void this.#waiting.push({ text: text ?? "" });
    if (operation === "popAll") return void (this.#waiting = []);
    const place = text === undefined ? 0 : this.#waiting.findIndex((prompt) => prompt.text === text);
    const left = place < 0 ? { text } : this.#waiting.splice(place, 1).at(0);
    // Older versions give no reason.
    const isTaken = operation === "remove" && /^(absorbed|$)/.test(asString(reason) ?? "");
    if (isTaken && left?.text && !("isLogged" in left)) this.#taken.push({ text: left.text, line });
  }

  /** Notes a message in the user's name, and says whether it only repeats a prompt that is a step already. */
  isRepeat(text: string, isAttachment: boolean): boolean {
    const given = isAttachment ? this.#given.indexOf(text) : -1;
    const taken = this.#taken.findIndex((prompt) => prompt.text === text);
    const waiting = this.#waiting.find((prompt) => prompt.text === text && !prompt.isLogged);
    if (taken >= 0) this.#taken.splice(taken, 1);
    else if (waiting) waiting.isLogged = true;
    else if (given >= 0) return this.#given.splice(given, 1).length > 0;
    return false;
  }

  /** The prompts that were taken, and have no message. Without a reason, that is sure only if the turn went on. */
  drain(turnWentOn: boolean): readonly QueuedPrompt[] {
    if (this.#taken.length === 0) return this.#taken;
    const prompts = this.#taken.splice(0).filter(({ line }) => turnWentOn || line.reason);
    this.#given = prompts.map(({ text }) => text);
    return prompts;
  }
}
