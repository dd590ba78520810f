import { digestOf } from "../../../model/digest.ts";

/** It stays the same when tasks are added or moved, so that a baseline still finds the task. */
export function idOfInput(input: string): string {
  // A word with a digit may be part of a secret, which could not be recognised once it is cut.
  const words = input.slice(0, 200).toLowerCase().split(/[\s,.?!]+/).filter((word) =>
    /^\p{L}{1,12}$/u.test(word)
  );
  return [...words.slice(0, 3), digestOf(input, 6)].join("-");
}
