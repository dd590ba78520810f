import type { Tool } from "../model/trajectory.ts";

/** What must have come in since the model's last reply. Every field given must hold of one step. */
export interface Trigger {
  /** The step is a result of this tool. */
  tool?: string;
  /** Whether the step is a result that failed. */
  failed?: boolean;
  /** The step holds this text, in any case. */
  text?: string;
}

/** One text in place of another, wherever it stands. */
export interface Replacement {
  /** The text to find, exactly. */
  old: string;
  /** What takes its place. */
  new: string;
  /** Keeps it to the system prompt or the tools' descriptions. Otherwise it covers both, and every message. */
  in?: "system" | "tools";
}

/** A fix as plain JSON, which can be saved, shown and applied to the agent's source. */
export interface DeclarativeFix {
  /** A short name, such as `read-first`. */
  name: string;
  /** Why it should help. */
  description?: string;
  /** Texts to replace. */
  replace?: Replacement[];
  /** A line to add to the system prompt. */
  appendSystem?: string;
  /** A new description, new parameters or both for the tools of these names. */
  editTools?: Tool[];
  /** The tools to take away. */
  dropTools?: string[];
  /** A message to add at the end of the conversation. */
  hint?: string;
  /** Applies the fix only after this. */
  trigger?: Trigger;
  /** Another model to send the request to. */
  model?: string;
}

/** What a fix did to one text of a request. A long text is cut with "…", well away from the edit. */
export interface RequestChange {
  /** `tool` is a description of a tool or of a parameter. `schema` is any other change to a tool, as JSON. */
  part: "system" | "message" | "tool" | "schema" | "hint" | "model";
  /** For `tool` and `schema`, the tool's name. */
  tool?: string;
  /** The text as the agent sent it; empty if it is new. */
  before: string;
  /** The text with the fix. */
  after: string;
}
