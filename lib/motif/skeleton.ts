import { readFileSync } from "node:fs";
import motifTypes from "../model/motif.ts" with { type: "text" };
import { installation } from "../model/release.ts";
import runTypes from "../model/trajectory.ts" with { type: "text" };
import signalTypes from "../signals/types.ts" with { type: "text" };
import code from "./templates/motif.ts.txt" with { type: "text" };
import declaration from "./templates/motif.yaml.txt" with { type: "text" };
import signals from "./templates/signals.d.ts.txt" with { type: "text" };

const HEADER = `// The types that code in this folder sees, so that it type-checks with nothing installed.
/// <reference path="./signals.d.ts" />\n`;

/** Copies of the package's own types, for the folder of a motif, hint or fix. */
export function typeFiles(): Record<string, string> {
  const { kind, root } = installation();
  const sources = { "model/motif": motifTypes, "model/trajectory": runTypes, "signals/types": signalTypes };
  const types = Object.entries(sources).map(([path, source]) =>
    // The tarball has its sources without types, and a declaration file beside each.
    kind === "packed" ? readFileSync(new URL(`lib/${path}.d.ts`, root), "utf8") : source
  );
  return {
    "hindcast.d.ts": HEADER + types.join("").replace(/^import [^;]+;\s/gm, ""),
    "signals.d.ts": signals,
  };
}

export function motifSkeleton(name: string, yaml: boolean): Record<string, string> {
  return yaml ? { "motif.yaml": declaration } : { "motif.ts": code.replace("$NAME", name), ...typeFiles() };
}
