import type { Tool } from "../../model/trajectory.ts";

/** What a run was set up with, and what happened in it. */
export interface RunExtract {
  /** Names the result's view. */
  kind: "extract";
  /** The run's id. */
  id: string;
  /** The main agent's system prompt; absent if the log does not record it. */
  systemPrompt?: string;
  /** The first thing that the user asked. */
  userPrompt?: string;
  /** The tool definitions; empty if the log has none. */
  tools: Tool[];
  /** Turn by turn, what was asked, done and answered. No model is used. */
  summary: string;
}
