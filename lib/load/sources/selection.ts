import type { OpenStore } from "../../s3/open_store.ts";
import type { ApprovalOptions } from "../../store/approvals.ts";
import type { RunRef } from "../../store/run_refs.ts";
import type { Bundle, Input } from "../format.ts";

/** Keeps what was seen at the start of objects, for as long as their ETags hold. */
export interface ObjectNotes {
  recall(question: string, etag: string): string[] | undefined;
  remember(question: string, etag: string, answer: string[]): void;
}

export interface SourceOptions extends ApprovalOptions {
  score?: string;
  since?: Date;
  limit?: number;
  failed?: boolean;
  buckets?: OpenStore;
  notes?: ObjectNotes;
}

/** What a source name stands for. */
export type Selection = (FileSelection | InputSelection | RefSelection) & {
  /** As the user gave it. */
  name: string;
  /** Keeps the run with this id or key, else the runs with this name, else the one whose id starts with it. */
  pick?: string;
  /** Keeps the first run that loads. */
  newest?: boolean;
};

/** Runs that a session or a result refers to. */
export interface RefSelection {
  refs: RunRef[];
  /** Set if it is an error to find none of them. */
  mustExist?: boolean;
}

export interface FileSelection {
  bundles: Bundle[];
  /** A file that was named by itself must load. One that was only found is skipped if it does not. */
  named: boolean;
  /** Set if its bundles are whole, so that no parts are looked for on the disk. */
  hasParts?: boolean;
}

/** What is not a file: a download, stdin or data in memory. */
export interface InputSelection {
  inputs(): AsyncIterable<Input>;
  /** Whether an input's name opens it again. */
  reopens: boolean;
}

export function singleInput(name: string, reopens: boolean, open: () => Input | Promise<Input>): Selection {
  return {
    name,
    reopens,
    async *inputs() {
      yield await open();
    },
  };
}
