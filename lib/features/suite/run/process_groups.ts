// Every command of a suite leads a process group of its own, so that all it started can be ended with it.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import process from "node:process";
import { mayRead } from "../../../store/places.ts";

const ON_WINDOWS = process.platform === "win32";

/** Each line names the live groups. Its input closes when this process ends, however that comes about. */
const WATCHDOG = `while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
[ -z "$1" ] || rm -rf -- "$1"`;

/** Gives false if the group has no process left. */
export function signalGroup(group: number, signal: "SIGTERM" | "SIGKILL" | 0): boolean {
  if (ON_WINDOWS) return signal !== 0 && spawnSync("taskkill", ["/pid", `${group}`, "/t", "/f"]).status === 0;
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** The groups of a process and of all below it, where `/proc` tells. Agents often give a tool its own. */
export function groupsBelow(pid: number): number[] {
  // Deno would otherwise ask for the permission, in the middle of a try.
  if (!mayRead("/proc")) return [];
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [, , group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const children = readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) =>
        readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1").match(/\d+/g) ?? []
      );
    return [Number(group), ...children.flatMap((child) => groupsBelow(Number(child)))].filter((id) => id > 1);
  } catch {
    // It has ended, or this is not Linux.
    return [];
  }
}

/** Ends the groups that are left, and removes a folder, even if this process is killed. */
export class Watchdog implements AsyncDisposable {
  #groups = new Set<number>();
  #process?: ChildProcess;
  #ended?: Promise<unknown>;

  constructor(private readonly folder = "") {
    if (ON_WINDOWS) return;
    const child = spawn("/bin/sh", ["-c", WATCHDOG, "sh", folder], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    child.stdin.on("error", () => {});
    this.#ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    this.#process = child;
  }

  add(group: number): void {
    this.#groups.add(group);
    this.#report();
  }

  delete(group: number): void {
    if (this.#groups.delete(group)) this.#report();
  }

  #report(): void {
    this.#process?.stdin?.write(`${[...this.#groups].join(" ")}\n`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#process?.stdin?.end();
    await this.#ended;
    if (ON_WINDOWS && this.folder) await rm(this.folder, { recursive: true, force: true }).catch(() => {});
  }
}
