import { hash } from "node:crypto";
import { join } from "node:path";
import { readTextIfExists, writeAtomically } from "../../store/files.ts";
import { ensureFolder } from "../../store/project.ts";

/** Answers by the digest of their request, one file each, so that two processes never collide. */
export class AnswerCache {
  constructor(private readonly store: string) {}

  get(request: string): string | undefined {
    return readTextIfExists(join(this.store, "cache", "judge", fileOf(request)));
  }

  set(request: string, answer: string): void {
    try {
      writeAtomically(join(ensureFolder(this.store, "cache", "judge"), fileOf(request)), answer);
    } catch {
      // A read-only folder or a full disk must not lose an answer that was just paid for.
    }
  }
}

function fileOf(request: string): string {
  return `${hash("sha256", request)}.txt`;
}
