import type { Trajectory } from "../../../model/trajectory.ts";

/** Options of anything that plays a recording back to an agent. */
export interface PlayingOptions {
  /** Patterns for text that may differ from the recording, besides dates, times, ids and secrets. */
  ignore?: readonly (string | RegExp)[];
  /** A command that resets the agent's world before each try. */
  setup?: string | string[];
  /** The most calls that go upstream, over all tries. For forks it defaults to the config's, else 200. */
  maxCalls?: number;
}

/** Where {@link record} takes the agent's replies from. */
export interface PlaybackOptions extends PlayingOptions {
  /** Answers every call from this run. Nothing goes upstream, and no key is needed. */
  playback?: Trajectory | string;
  /** Answers from this run until the step, and goes live from there. */
  fork?: { run: Trajectory | string; step: number };
}
