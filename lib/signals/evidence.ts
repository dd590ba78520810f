import { callText } from "../model/steps.ts";
import { excerpt } from "../model/text.ts";
import type { Attempt } from "./types.ts";

/** A call as evidence shows it: the command line of a shell, else the tool and its arguments. */
export function named({ command, call }: Attempt): string {
  return `\`${excerpt(command ?? callText(call), 70)}\``;
}

export function quote(text: string): string {
  return `"${excerpt(text, 100)}"`;
}
