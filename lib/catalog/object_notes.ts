import type { ObjectNotes } from "../load/sources/selection.ts";
import type { Redactor } from "../redact/redact.ts";
import type { Catalog } from "./catalog.ts";

/** Such a note starts with the time at which it was made, by which the catalog tidies it away. */
export function objectNotes(catalog: Catalog, redact: Redactor): ObjectNotes {
  return {
    recall(question, etag) {
      const [, seen, answer] = JSON.parse(catalog.note(question) ?? "[]");
      return seen === etag ? answer : undefined;
    },
    remember(question, etag, answer) {
      const note = JSON.stringify([Date.now(), etag, answer]);
      if (redact(question + note) === question + note) catalog.setNote(question, note);
    },
  };
}
