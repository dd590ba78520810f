import { setTimeout as sleep } from "node:timers/promises";
import { onSignals } from "../common/stop_signals.ts";

const WITNESS_WAIT_MS = 200;

/** The signals to which a program gives its own meaning. */
export function onUserSignals(listener: (signal: Deno.Signal) => void): Disposable {
  return onSignals(Deno.build.os === "windows" ? [] : ["SIGUSR1", "SIGUSR2"], listener);
}

/**
 * Tells a signal sent to the whole process group, as Ctrl-C is, from one sent to this process alone: the child
 * already has the first, and must be given the second. An idle process in the group ends only on the first.
 */
export class GroupWitness implements AsyncDisposable {
  // A Windows console sends its events to every process.
  #process = Deno.build.os === "windows" ? undefined : startWitness();
  #isOver = false;

  async sawSignal(): Promise<boolean> {
    const witness = this.#process;
    if (!witness) return true;
    const ended = await Promise.race([witness.status, sleep(WITNESS_WAIT_MS, undefined, { ref: false })]);
    if (ended && witness === this.#process && !this.#isOver) {
      this.#process = startWitness();
      await witness.stdin.close();
    }
    return ended !== undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isOver = true;
    await this.#process?.stdin.close();
    await this.#process?.status;
  }
}

function startWitness(): Deno.ChildProcess {
  const args = ["-c", "trap exit INT TERM HUP QUIT; trap '' USR1 USR2; read line"];
  return new Deno.Command("/bin/sh", { args, stdin: "piped", stdout: "null", stderr: "null" }).spawn();
}
