// The CSV in which a person labels the runs that were drawn. It never shows the motif's verdict, which would sway them.

import { stringify } from "csv-stringify/sync";
import { HindcastError, messageOf } from "../../model/error.ts";
import { runArgument } from "../../model/run_name.ts";
import { readTextIfExists, writeUserFile } from "../../store/files.ts";
import { csvLines, TRIMMED } from "../common/csv_lines.ts";

const HEADER = ["key", "has_mistake", "read_with"];
/** Keeps a spreadsheet from taking a key for a number. */
const KEY_PREFIX = "key:";
const [YES, NO] = [/^(y|yes|true|1)$/i, /^(n|no|false|0)$/i];

/** A sheet as it was saved, with any columns that its user has added. */
export class SampleSheet {
  /** By the key of each run that is listed. One that has no label yet is undefined. */
  readonly labels = new Map<string, boolean | undefined>();
  #text: string;
  #delimiter: string;
  #header: string[];

  constructor(readonly path: string) {
    this.#text = readTextIfExists(path) || `${HEADER}\n`;
    if (this.#text.includes("\0")) {
      throw new HindcastError(`${path}: not UTF-8 text; save it as "CSV UTF-8".`);
    }
    this.#delimiter = /^.*?([,;\t])/.exec(this.#text)?.[1] ?? ",";
    const [header, ...rows] = this.#rows();
    this.#header = header?.cells.map((cell) => cell.toLowerCase()) ?? [];
    const [keyAt, labelAt] = HEADER.map((name) => this.#header.indexOf(name));
    if (keyAt < 0 || labelAt < 0) {
      throw new HindcastError(`${path}:1: the header must have key and has_mistake.`);
    }
    for (const { cells: { [keyAt]: key = "", [labelAt]: label = "" }, line } of rows) {
      if (label && !YES.test(label) && !NO.test(label)) {
        throw new HindcastError(`${path}:${line}: has_mistake is "${label}", which is neither yes nor no.`);
      }
      this.labels.set(key.replace(KEY_PREFIX, ""), label ? YES.test(label) : undefined);
    }
  }

  /** Adds a row for each run that has none. */
  list(runs: readonly { key: string; id: string; source?: string }[]): void {
    const rows = runs.filter(({ key }) => !this.labels.has(key)).map((run) => {
      const cells = { key: KEY_PREFIX + run.key, read_with: `hindcast inspect ${runArgument(run)}` };
      return this.#header.map((name) => name === "key" || name === "read_with" ? cells[name] : "");
    });
    if (!rows.length) return;
    const ending = this.#text.includes("\r\n") ? "\r\n" : "\n";
    const added = stringify(rows, { delimiter: this.#delimiter, record_delimiter: ending });
    writeUserFile(this.path, this.#text.replace(/[\r\n]*$/, ending) + added);
  }

  #rows() {
    try {
      return csvLines(this.#text, { ...TRIMMED, delimiter: this.#delimiter });
    } catch (error) {
      throw new HindcastError(`${this.path}: ${messageOf(error)}.`);
    }
  }
}
