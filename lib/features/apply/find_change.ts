// Finds one change of a fix in the project's source. With two places that fit, it takes neither.

import type { RequestChange } from "../../fix/types.ts";
import { excerpt } from "../../model/text.ts";
import { PLACEHOLDER } from "../../redact/redact.ts";
import { sum } from "../../stats/mean.ts";
import { type Hunk, hunksOf } from "./hunks.ts";
import { lineOf, mayHold, type Place, placesOf } from "./places.ts";
import { KINDS_READ, type SourceFile } from "./source/files.ts";
import { FlatText } from "./source/flat_text.ts";
import { type SourceEdit, sourceEditOf } from "./source_edit.ts";
import type { PlacedChange } from "./types.ts";

export type FileEdit = SourceEdit & { file: SourceFile };
type Sought = { hunk: Hunk; places: Place[] };

const NOT_TEXT: Partial<Record<RequestChange["part"], string>> = {
  schema: "it changes more than a description",
  hint: "a hint is added while the agent runs",
  model: "the model is a setting of the agent",
};

const nameOf = (place: Place) => `${place.flat.file.path}:${lineOf(place)}`;

/** A place that fits only loosely counts only where none fits exactly. */
function likeliest({ places }: Sought): Place[] {
  return places.some(({ isExact }) => isExact) ? places.filter(({ isExact }) => isExact) : places;
}

/** How much of a text was found; 0 unless every one of its hunks was. */
function foundOf(sought: Sought[]): number {
  const matched = sought.map(({ places }) => Math.max(0, ...places.map(({ matched }) => matched)));
  return matched.includes(0) ? 0 : sum(matched);
}

export class ChangeFinder {
  #forward: Sought[];
  /** The hunks that would undo the change, which are found once it has been made. */
  #backward: Sought[];
  #reason?: string;

  /** `reason` says why the change cannot be made in the source at all. */
  constructor(readonly change: RequestChange, reason?: string) {
    const { part, before, after } = change;
    this.#reason = NOT_TEXT[part] ?? reason ?? (before.trim() ? undefined : "the agent has no such text yet");
    const sought = (from: string, to: string) =>
      this.#reason ? [] : hunksOf(from, to).map((hunk): Sought => ({ hunk, places: [] }));
    [this.#forward, this.#backward] = [sought(before, after), sought(after, before)];
    if (!this.#forward.length) this.#reason ??= "it changes only the white space around the text";
  }

  lookIn(file: SourceFile, isAllowed: (line: number) => boolean): void {
    let flat: FlatText | undefined;
    for (const { hunk, places } of [...this.#forward, ...this.#backward]) {
      if (!mayHold(file.text, hunk)) continue;
      for (const place of placesOf(hunk, flat ??= new FlatText(file))) {
        if (isAllowed(lineOf(place))) places.push(place);
      }
    }
  }

  /** The places in files that have the old text and not the new. */
  #placesStillUnchanged(): Place[] {
    const files = new Set(this.#forward.flatMap(({ places }) => places.map(({ flat }) => flat.file)));
    return [...files].flatMap((file) => {
      const [forward, backward] = [this.#forward, this.#backward].map((sought) =>
        sought.map(({ hunk, places }) => ({ hunk, places: places.filter(({ flat }) => flat.file === file) }))
      );
      return foundOf(forward) > foundOf(backward)
        ? forward.flatMap(likeliest).filter(({ isExact }) => isExact)
        : [];
    });
  }

  result(): { placed: PlacedChange; edits: FileEdit[] } {
    const outcome = (
      status: PlacedChange["status"],
      places: Place[],
      reason?: string,
      edits: FileEdit[] = [],
    ) => ({
      placed: { ...this.change, status, places: [...new Set(places.map(nameOf))], ...reason && { reason } },
      edits,
    });
    if (this.#reason) return outcome("manual", [], this.#reason);
    if (foundOf(this.#backward) > foundOf(this.#forward)) {
      const [made, unmade] = [this.#backward.flatMap(likeliest), this.#placesStillUnchanged()];
      if (!unmade.length) return outcome("present", made);
      return outcome(
        "manual",
        [...made, ...unmade],
        "one file has the change and another lacks it; name one with --in",
      );
    }
    const edits: FileEdit[] = [];
    for (const sought of this.#forward) {
      const [{ leading, old, fresh }, places] = [sought.hunk, likeliest(sought)];
      const near = excerpt(old || leading.split(/\s+/).slice(-8).join(" "), 80);
      if (!places.length) {
        return outcome("manual", [], `"${near}", with the text around it, is in no ${KINDS_READ}`);
      }
      if (places.length > 1) {
        return outcome("manual", places, "its text is in several places; name one with --in");
      }
      const edit = PLACEHOLDER.test(fresh)
        ? "its new text held a secret, which was not saved"
        : sourceEditOf(sought.hunk, places[0]);
      if (typeof edit === "string") return outcome("manual", places, edit);
      edits.push({ ...edit, file: places[0].flat.file });
    }
    return outcome("found", this.#forward.flatMap(likeliest), undefined, edits);
  }
}
