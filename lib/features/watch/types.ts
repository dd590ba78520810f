import type { RunCitation } from "../../model/trajectory.ts";
import type { RecordingProxy } from "../record/open_proxy.ts";
import type { MeasureName, SetupChange, Slice } from "../trends/types.ts";

/** A rate has risen, or is back where it was. */
export interface IncidentAlert extends MeasureName {
  /** Always `alert`. */
  kind: "alert";
  /** Each incident has one of each. */
  state: "started" | "over";
  /** When it was raised, in milliseconds since the Unix epoch. */
  time: number;
  /** The alert in a few sentences. */
  text: string;
  /** How many of the latest runs show it. */
  runs: number;
  /** How many of those failed, had the motif, or were over `limit`. */
  hits: number;
  /** The usual share of such runs. */
  usual: number;
  /** For cost and latency, the amount above which a run counts. */
  limit?: number;
  /** What changed in the agent when it began. */
  changes: SetupChange[];
  /** The runs that it falls on. */
  slices: Slice[];
  /** The latest few runs that count. */
  examples: RunCitation[];
}

/** One hit of a motif that `alertOn` names. */
export interface HitAlert extends RunCitation {
  /** Always `alert`. */
  kind: "alert";
  /** Always `hit`. */
  state: "hit";
  /** When it was raised, in milliseconds since the Unix epoch. */
  time: number;
  /** The alert in a sentence. */
  text: string;
  /** The motif's name. */
  name: string;
  /** The step where it fired. */
  step: number;
}

/** What {@link watch} tells of. It holds no text of a run unless `alertText` is set. */
export type Alert = IncidentAlert | HitAlert;

/** What {@link listAlerts} gives. */
export interface AlertList {
  /** Always `alerts`. */
  kind: "alerts";
  /** The latest 500 about incidents and the latest 500 hits, the newest first. */
  alerts: Alert[];
  /** The measures whose incidents are not over. */
  open: string[];
}

/** What has been seen since the start. */
export interface WatchStatus {
  /** How many runs are over and were scanned. */
  runs: number;
  /** How many of them had a hit. */
  withHits: number;
  /** How many runs had each motif. */
  motifs: Record<string, number>;
  /** How many outcomes came. */
  outcomes: number;
  /** How many of those were failures. */
  failed: number;
  /** The measures whose incidents are not over. */
  incidents: string[];
}

/** A server that records, scans and alerts until it is closed. */
export interface Watcher extends RecordingProxy {
  /** What has been seen so far. */
  status(): WatchStatus;
}
