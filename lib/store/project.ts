import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { writeAtomically } from "./files.ts";
import { foldersUpFrom } from "./places.ts";

const GITIGNORE = `# Runs hold prompts and outputs, so only what has none of their text is tracked.
/*
!/.gitignore
!/config.yaml
!/baselines/
!/fixes/
!/hints/
!/motifs/
`;

/** Options of any function that reads or writes `.hindcast/`. */
export interface ProjectOptions {
  /** The folder to work in. Defaults to the current one. */
  cwd?: string;
}

/** The nearest `.hindcast/` at or above `cwd` within its repository, else where a new one would go. */
export function storeFolder({ cwd = process.cwd() }: ProjectOptions = {}): string {
  for (const folder of foldersUpFrom(cwd)) {
    if (existsSync(join(folder, ".hindcast"))) return join(folder, ".hindcast");
    if (existsSync(join(folder, ".git"))) break;
  }
  return resolve(cwd, ".hindcast");
}

/** Makes a folder in the store, and keeps the store out of git. */
export function ensureFolder(store: string, ...names: string[]): string {
  const folder = join(store, ...names);
  mkdirSync(folder, { recursive: true });
  const ignore = join(store, ".gitignore");
  // Written atomically: if a full disk or a kill left it empty, git would take the runs from then on.
  if (!existsSync(ignore)) writeAtomically(ignore, GITIGNORE, 0o644);
  return folder;
}

const CALL = Symbol("call");

/** What one call of a public function has resolved so far. It travels with the call's options. */
type CallOptions = ProjectOptions & { [CALL]?: { cwd?: string; resolved: Map<string, unknown> } };

/** Makes `options` a part of the call that `outer` belongs to, or else of a new call. */
export function inCall<Options extends object>(options: Options, outer: object = {}): Options {
  const call = (outer as CallOptions)[CALL] ?? { cwd: (options as CallOptions).cwd, resolved: new Map() };
  return Object.assign(options, { [CALL]: call });
}

/** So that all parts of one call see the same project, even if its files change meanwhile. */
export function oncePerCall<Value>(options: CallOptions, name: string, resolve: () => Value): Value {
  const call = options[CALL];
  if (!call || call.cwd !== options.cwd) return resolve();
  if (!call.resolved.has(name)) call.resolved.set(name, resolve());
  return call.resolved.get(name) as Value;
}
