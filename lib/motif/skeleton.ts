import { MOTIF_YAML, motifCode, SIGNAL_TYPES } from "./templates.ts";
import typeLines from "./types.embedded.json" with { type: "json" };

const HEADER = `// The types that code in this folder sees, so that it type-checks with nothing installed.
/// <reference path="./signals.d.ts" />\n`;

/** Copies of the package's own types, for the folder of a motif, hint or fix. */
export function typeFiles(): Record<string, string> {
  return { "hindcast.d.ts": HEADER + typeLines.join("\n"), "signals.d.ts": SIGNAL_TYPES };
}

export function motifSkeleton(name: string, yaml: boolean): Record<string, string> {
  return yaml ? { "motif.yaml": MOTIF_YAML } : { "motif.ts": motifCode(name), ...typeFiles() };
}
