import process from "node:process";
import { codeOf } from "../model/error.ts";
import { isGranted } from "./places.ts";

/** Whether a process exists. Undefined where Deno has no permission to ask. */
export function isRunning(pid: number): boolean | undefined {
  if (pid === process.pid) return true;
  if (!isGranted({ name: "run" })) return;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    // Another user's process cannot be signalled.
    return codeOf(error) === "EPERM";
  }
}
