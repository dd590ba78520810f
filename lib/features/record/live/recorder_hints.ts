import process from "node:process";
import type { Steer } from "../proxy/passage.ts";
import type { RecorderOptions } from "../recorder/types.ts";
import { closeFixes, openLiveFixes } from "./open_fixes.ts";
import { Pilot } from "./pilot.ts";

export interface RecorderHints {
  steer: Steer;
  close(): Promise<void>;
}

/** What a recorder loads when it is given hints. */
export async function openRecorderHints(
  options: RecorderOptions,
  onNote: (message: string) => void,
): Promise<RecorderHints> {
  const fixes = await openLiveFixes(options, onNote);
  return {
    steer: new Pilot({ fixes, variables: process.env, onNote }).steer,
    close: () => closeFixes(fixes),
  };
}
