// Where the user's files may lie, found with no more permission than Deno was given.

import { dirname, join, resolve } from "node:path";
import process from "node:process";

/** Always true on Node, where the recorder runs too, as it has no such permissions. */
export function isGranted(permission: Parameters<typeof globalThis.Deno.permissions.querySync>[0]): boolean {
  return (globalThis.Deno?.permissions.querySync(permission).state ?? "granted") === "granted";
}

export function mayRead(path: string): boolean {
  return isGranted({ name: "read", path });
}

export function mayReadEnvironment(): boolean {
  return isGranted({ name: "env" });
}

export function mayWrite(path: string): boolean {
  return mayRead(path) && isGranted({ name: "write", path });
}

/** A folder and those above it, as far as they may be read. */
export function foldersUpFrom(start: string): string[] {
  const folder = resolve(start);
  const parent = dirname(folder);
  return parent !== folder && mayRead(parent) ? [folder, ...foldersUpFrom(parent)] : [folder];
}

/** `homedir` reads the same variable first, but needs a permission of its own. */
export function homeFolder(): string {
  return process.env[process.platform === "win32" ? "USERPROFILE" : "HOME"] ||
    process.getBuiltinModule("node:os").homedir();
}

/** A file in the user's own settings, where no cloned project can put one. */
export function userSettingsFile(name: string): string {
  const settings = process.env.XDG_CONFIG_HOME || process.env.APPDATA || join(homeFolder(), ".config");
  return join(settings, "hindcast", name);
}

/** This Deno. `--allow-run=deno` grants only the name, where that is a link to it, as package managers make it. */
export function denoCommand(): string {
  const path = process.execPath;
  return isGranted({ name: "run", command: path }) || !isGranted({ name: "run", command: "deno" })
    ? path
    : "deno";
}
