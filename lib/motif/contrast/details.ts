// The figures and names that an answer states, less those that the user gave.

import { plainValue } from "../context/values.ts";

const FIGURE = /(?<![\w.:/-])\d(?:[\d,]*\d)?(?:\.\d+)?(?![\w:/-]|\.\d)/g;
const LIST_NUMBER = /^[ \t#*]{0,12}\d{1,2}[.)] /gm;
/** Two capitalised words, an address or a time of day. */
const NAME =
  /\b[A-Z][a-zA-ZÀ-ÿ'-]{1,30} [A-Z][a-zA-ZÀ-ÿ'-]{1,30}|\b[\w.]{1,40}@[\w.]{1,40}\w|\b\d\d?:\d\d\b/g;
const ID = /\b(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[a-z])[\w-]{5,40}\b/gi;
/** How much of each text, and how many results back, it reads. */
const [MOST_CHARACTERS, LOOK_BACK] = [8_000, 20];
const MOST_IDS = 8;

function figuresIn(text: string): string[] {
  return (text.replace(LIST_NUMBER, "").match(FIGURE) ?? []).map(plainValue);
}

export class Details {
  #usersOwn = new Set<string>();
  #ids = new Set<string>();
  #results: string[] = [];

  addMessage(message: string): void {
    const text = message.slice(0, MOST_CHARACTERS);
    for (const detail of [...figuresIn(text), ...text.match(NAME) ?? []]) this.#usersOwn.add(detail);
    for (const id of this.#ids.size < MOST_IDS ? text.match(ID) ?? [] : []) this.#ids.add(id.toLowerCase());
  }

  addResult(text: string): void {
    this.#results.push(text.slice(0, MOST_CHARACTERS));
  }

  usersIds(): string[] {
    return [...this.#ids].slice(0, MOST_IDS);
  }

  /** A name counts only if a tool gave it, which leaves out headings and courtesies. */
  statedIn(answer: string): string[] {
    const [text, results] = [answer.slice(-MOST_CHARACTERS), this.#results.slice(-LOOK_BACK)];
    const names = [...new Set(text.match(NAME))].filter((name) =>
      results.some((result) => result.includes(name))
    );
    return [...new Set(figuresIn(text)), ...names].filter((detail) => !this.#usersOwn.has(detail));
  }
}
