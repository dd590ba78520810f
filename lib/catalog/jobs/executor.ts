// A shared job as one of Spark's executors serves it.

import { dirname, resolve } from "node:path";
import { statOf } from "../../load/folder.ts";
import { HindcastError } from "../../model/error.ts";
import type { Redactor } from "../../redact/redact.ts";
import type { StoreAccess } from "../../s3/object_store.ts";
import { storeOnDemand } from "../../s3/open_store.ts";
import { serveTasks, shipped } from "../../spark/executor.ts";
import type { LogFiles } from "../member.ts";
import type { JobMaker } from "./job.ts";
import { type FileFindings, type Reading, RunReader } from "./reader.ts";

/** What lets an executor read files as the driver would. */
export interface ReaderSetup {
  reading: Reading;
  cwd: string;
  access?: StoreAccess;
}

export interface ExecutorSetup extends ReaderSetup {
  settings: unknown;
}

export interface ExecutorAnswer {
  found: FileFindings[];
  notes: string[];
}

export class ExecutorReader extends RunReader {
  override readonly redact: Redactor = (text) => text;

  constructor(private readonly setup: ReaderSetup) {
    super(setup.reading, () => ({ secrets: [] }), false, storeOnDemand(setup.access));
    if (statOf(setup.cwd)) Deno.chdir(setup.cwd);
  }

  /** The items in order, with their objects fetched ahead. A folder that only the driver has would seem to hold no run. */
  *inTurn<Item>(items: Item[], filesOf: (item: Item) => LogFiles): Generator<Item> {
    for (const item of this.downloads.ahead(items, filesOf)) {
      const { main, objects } = filesOf(item);
      if (!objects && !statOf(dirname(resolve(this.setup.cwd, main)))) {
        throw new HindcastError(
          `An executor cannot see ${main}. Name logs in s3://, or on a disk that all share.`,
        );
      }
      yield item;
    }
  }
}

export function serveOnExecutor<Settings, Value>(jobOf: JobMaker<Settings, Value>): Promise<void> {
  return serveTasks<ExecutorSetup, LogFiles[], ExecutorAnswer>(async (setup, held) => {
    const notes: string[] = [];
    const job = await jobOf(setup.settings as Settings, {
      held,
      onNote: (note) => notes.push(note),
      shipped,
    });
    const reader = new ExecutorReader(setup);
    return async (task) => {
      const found = [];
      for (const files of reader.inTurn(task, (files) => files)) {
        const own = await reader.findingsOf(files, job!);
        // They alone grow with a log's length, and only a resumed log and its parent need them.
        if (!files.withReplyIds) { for (const head of own.heads) delete head.replyIds; }
        found.push(own);
      }
      return { found, notes: notes.splice(0) };
    };
  });
}
