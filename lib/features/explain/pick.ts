import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { Cause } from "./types.ts";

/** A cause by its number in the list, from 1, or by its motif's name. */
export function pickCause(causes: Cause[], wanted: string): Cause {
  const cause = causes.find(({ motif }, at) => wanted === `${at + 1}` || wanted === motif.name);
  if (cause) return cause;
  throw new HindcastError(
    `No cause has the number or name "${wanted}": these runs have ${count(causes.length, "cause")}.`,
  );
}
