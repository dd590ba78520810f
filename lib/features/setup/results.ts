import type { FileChange } from "./piece.ts";

/** What `init` or `uninstall` did. */
export interface SetupResult {
  /** Names the result's view. */
  kind: "setup";
  /** Which of the two it was. */
  action: "init" | "uninstall";
  /** The project's folder. */
  project: string;
  /** Set if it only said what it would do. */
  dryRun?: boolean;
  /** Each file that it looked at. */
  files: FileChange[];
  /** Why the judge's approval was not saved. */
  note?: string;
}

/** One part of the set-up. */
export interface SetupFinding {
  /** The part, such as `Jupyter kernel`. */
  name: string;
  /** `optional` is missing, but needed only for some uses. */
  status: "ok" | "optional" | "broken";
  /** What was found. */
  detail: string;
  /** The command that mends it. */
  mend?: string;
}

/** The state of a project's set-up. */
export interface SetupCheck {
  /** Names the result's view. */
  kind: "check";
  /** Whether nothing is broken. */
  ok: boolean;
  /** Every part. */
  findings: SetupFinding[];
}
