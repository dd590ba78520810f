// An executor's side: the first line of stdin sets it up, and each further line is a task to answer on stdout.

import { basename, join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { messageOf } from "../model/error.ts";
import { jsonLine } from "../model/json_line.ts";
import { installation } from "../model/release.ts";
import type { UserFile } from "../store/user_files.ts";

export function userFolderInArchive(place: number): string {
  return `shipped/${place}`;
}

/** The copy of a user's file that came with the code. `place` counts among the job's files. */
export function shipped(file: UserFile, place: number): UserFile {
  const folder = fileURLToPath(new URL(userFolderInArchive(place), installation().root));
  return { ...file, path: join(folder, basename(file.path)), folder: file.folder && folder };
}

function print(line: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(`${line}\n`, resolve));
}

/** A fault is answered with its message, which fails the task. Spark then tries it again, perhaps elsewhere. */
export async function serveTasks<Setup, Task, Answer>(
  open: (setup: Setup, held: AsyncDisposableStack) => Promise<(task: Task) => Promise<Answer>>,
): Promise<void> {
  await using held = new AsyncDisposableStack();
  let opened: ReturnType<typeof open> | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    if (!opened) {
      (opened = open(JSON.parse(line), held)).catch(() => {});
      continue;
    }
    try {
      const { place, task } = JSON.parse(line);
      await print(jsonLine({ place, answer: await (await opened)(task) }));
    } catch (error) {
      return void await print(`! ${messageOf(error).replaceAll("\n", " ")}`);
    }
  }
}
