import { join } from "node:path";
import type { Thresholds } from "../model/thresholds.ts";
import { readTextIfExists } from "./files.ts";
import { oncePerCall, type ProjectOptions, storeFolder } from "./project.ts";

/** The settings in `.hindcast/config.yaml`. Options and flags override them. */
export interface Config {
  /** The model that replays imported runs, as `provider:model`. */
  model?: string;
  /** The judge for `diagnose` and for motifs asked in words. */
  judge?: string;
  /** The most paid calls that one command makes. */
  maxCalls?: number;
  /** The most US dollars that one command spends. */
  maxCost?: number;
  /** Variables that hold custom endpoints, as `run --env` takes them. */
  endpoints?: string[];
  /** Motifs that scans leave out. */
  disabledMotifs?: string[];
  /** Limits for the checks on decisions. */
  thresholds?: Thresholds;
  /** Regular expressions for secrets of the user's own. */
  secretPatterns?: string[];
  /** How much of the recorded runs `watch` and `prune` keep, such as `30d` and `5GB`. By default, all. */
  retention?: { maxAge?: string; maxSize?: string };
  /** US dollars per million tokens, by model name. They come before the list prices. */
  prices?: Record<string, { input: number; output: number; cacheRead?: number; cacheWrite?: number }>;
}

export async function readConfig(store: string): Promise<Config> {
  const path = join(store, "config.yaml");
  const text = readTextIfExists(path) ?? "";
  // What `init` writes by default sets nothing, and is not worth loading a parser for.
  if (text.split(/[\r\n]/).every((line) => /^(?:#|(?:version: 1)?$)/.test(line))) return {};
  const { parseConfig } = await import("./config_schema.ts");
  return parseConfig(text, path);
}

export function configOf(options: ProjectOptions): Promise<Config> {
  return oncePerCall(options, "config", () => readConfig(storeFolder(options)));
}
