import type { FileChange } from "./piece.ts";

/** What `init` or `uninstall` did. */
export interface SetupResult {
  kind: "setup";
  action: "init" | "uninstall";
  /** The project's folder. */
  project: string;
  dryRun?: boolean;
  /** Each file that it looked at. */
  files: FileChange[];
  /** Why the judge's approval was not saved. */
  note?: string;
}

/** The state of one part of the set-up, such as `Jupyter kernel`. */
export interface SetupFinding {
  name: string;
  /** `optional` is missing, but needed only for some uses. */
  status: "ok" | "optional" | "broken";
  detail: string;
  /** The command that mends it. */
  mend?: string;
}

/** What `check` found. */
export interface SetupCheck {
  kind: "check";
  /** Whether nothing is broken. */
  ok: boolean;
  findings: SetupFinding[];
}
