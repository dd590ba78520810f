import type { Usage } from "../../../model/trajectory.ts";

/** What a program printed, and how it ended. */
export interface Printed {
  success: boolean;
  stdout: string;
  stderr: string;
}

/** What an agent's start may be prepared with. */
export interface Preparation {
  /** Takes the place of the agent's own system prompt. */
  system: string;
  /** Writes a file outside the agent's empty folder, and gives its path. */
  write(name: string, text: string): string;
  /** What the program prints for these arguments. Each is asked once for all of a judge's calls. */
  query(args: string[]): Promise<Printed>;
}

/** How to have a coding agent answer the prompt on its standard input, with its tools off. */
export interface HeadlessAgent {
  program: string;
  prepare(preparation: Preparation): Promise<{ args: string[]; env?: Record<string, string> }>;
  /** The reply, or else the agent's own words for what went wrong, if it has any. */
  read(printed: Printed): { text?: string; usage?: Partial<Usage>; error?: string };
}
