import type { Trajectory } from "../model/trajectory.ts";
import type { ObjectState } from "../s3/address.ts";

/** A JSON value and the line that it starts on. */
export interface JsonRecord {
  value: unknown;
  line: number;
}

/** One file, download or in-memory value, already unpacked. */
export interface Input {
  /** The path or URL, for messages. */
  readonly name: string;
  /** The file's name without its extensions: the id of a run that has none of its own. */
  readonly stem: string;
  /** The file that holds exactly its bytes, if one does. */
  readonly path?: string;
  /** Empty for a value in memory. */
  readonly bytes: Uint8Array;
  /** The first characters, by which a format may be told before anything is parsed. */
  readonly opening: string;
  /** The first few JSON values, for detection. A file that is one JSON document has one. */
  readonly head: readonly unknown[];
  /** The other files of the same run, as a finder in `bundles/` named them. */
  readonly parts: readonly Input[];
  /** Every JSON value in order. A line that does not parse is reported to `warn`, and the rest goes on. */
  records(warn: (message: string) => void): Iterable<JsonRecord>;
}

/** The files that together hold one run. */
export interface Bundle {
  main: string;
  parts: string[];
  /** Files and folders that belong to the run, and so are not searched for others. */
  covers?: string[];
  /** The ids of the runs that are meant, in a file that has those of all projects. */
  only?: ReadonlySet<unknown>;
  /** Set if the files are in a bucket: the main one, then each part, as they were listed. */
  objects?: ObjectState[];
}

/** A folder being searched for runs. */
export interface Folder {
  readonly path: string;
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

/** What a caller can choose about reading. */
export interface ReadOptions {
  /** Which score or feedback key is the outcome, where a log has several. */
  score?: string;
  /** The input's real path or URL, on which keys depend. */
  place?: string;
}

/** A reader for one kind of log. */
export interface Format {
  /** Decides by content alone. */
  detect(input: Input): boolean;
  read(input: Input, options: ReadOptions): Iterable<Trajectory> | AsyncIterable<Trajectory>;
}
