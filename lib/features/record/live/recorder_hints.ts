import process from "node:process";
import type { Steer } from "../proxy/proxied_request.ts";
import type { RecorderOptions } from "../recorder/types.ts";
import { closeFixes, openLiveFixes } from "./open_fixes.ts";
import { RequestRewriter } from "./request_rewriter.ts";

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
    steer: new RequestRewriter({ fixes, variables: process.env, onNote }).steer,
    close: () => closeFixes(fixes),
  };
}
