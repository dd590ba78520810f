import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";

/** An empty project, which is removed afterwards. */
export function tempProject(): { cwd: string } & Disposable {
  const cwd = Deno.makeTempDirSync();
  mkdirSync(`${cwd}/.git`);
  return { cwd, [Symbol.dispose]: () => Deno.removeSync(cwd, { recursive: true }) };
}

export function megabytesOf(pid: number): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}

/** The most memory that a process has had, from Linux's own count. */
export function peakMegabytesOf(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) / 1024;
}

/** Does some work for each number in a range, several at a time. */
export async function eachOf(
  from: number,
  to: number,
  atOnce: number,
  work: (number: number) => Promise<unknown>,
) {
  await Promise.all(Array.from({ length: atOnce }, async () => {
    while (from < to) await work(from++);
  }));
}

/** The CPU time that a process has used, from Linux's own count in hundredths of a second. */
export function cpuSecondsOf(pid: number): number {
  const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ").at(-1)!.split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}
