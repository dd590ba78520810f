import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../store/config.ts";
import { parseConfig } from "../../store/config_schema.ts";
import { type Piece, sealed, unsealed } from "./piece.ts";

const PATH = ".hindcast/config.yaml";

const TEMPLATE = `version: 1

# The model that replays imported runs.
# model: openai:gpt-5

# The judge for \`diagnose\`: offline, typesafe or provider:model. Any but offline is paid.
# judge: offline

# The most paid calls that one command makes.
# maxCalls: 100

# The most US dollars that one command spends.
# maxCost: 5

# Variables that hold custom endpoints, as \`run --env\` takes them.
# endpoints: [LLM_GATEWAY_URL]

# Motifs that scans leave out. \`hindcast motif ls\` lists them all.
# disabledMotifs: [blind-edit]

# Limits for the checks on decisions.
# thresholds: { loop: 4, notedConfidence: 0.6, lowConfidence: 0.4 }

# Regular expressions for secrets of your own, beside the known shapes of keys.
# secretPatterns: ["acme_[0-9a-f]{32}"]

# US dollars per million tokens, for models that have no list price.
# prices: { my-model: { input: 0.5, output: 1.5 } }
`;

/** The settings that `init` can write. */
export type Settings = Pick<
  Config,
  "model" | "judge" | "maxCalls" | "endpoints" | "disabledMotifs" | "thresholds" | "secretPatterns"
>;

/** A threshold that is not named keeps its value. */
function mergedWith(text: string, settings: Settings): Settings {
  if (!settings.thresholds) return settings;
  return { ...settings, thresholds: { ...parseConfig(text, PATH).thresholds, ...settings.thresholds } };
}

/** Sets top-level keys line by line, which keeps the user's comments and order. */
function withSettings(text: string, settings: Settings): string {
  for (const [key, value] of Object.entries(mergedWith(text, settings))) {
    const line = `${key}: ${JSON.stringify(value)}`;
    const set = new RegExp(`^${key}:.*(\\r?\\n[ -].*)*`, "m");
    const commented = new RegExp(`^# ${key}:.*`, "m");
    const place = [set, commented].find((pattern) => pattern.test(text));
    text = place ? text.replace(place, () => line) : `${text.trimEnd()}\n${line}\n`;
  }
  parseConfig(text, PATH);
  return text;
}

/** The config. A setting that the user passes is written even into a file that they have edited. */
export function configPiece(settings: Settings): Piece {
  return {
    path: PATH,
    state(text) {
      if (text === undefined) return "missing";
      const current: Record<string, unknown> = { ...parseConfig(text, PATH) };
      const differs = Object.entries(mergedWith(text, settings)).some(([key, value]) =>
        !isDeepStrictEqual(value, current[key])
      );
      return differs ? "outdated" : unsealed(text) === undefined ? "edited" : "current";
    },
    added(text = sealed(TEMPLATE, "#")) {
      const body = unsealed(text);
      return body === undefined ? withSettings(text, settings) : sealed(withSettings(body, settings), "#");
    },
    removed: () => undefined,
  };
}
