import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { asNumber, asObject, asString, isObject, type JsonObject, parseIfJson } from "../../model/json.ts";
import { namesInFolder, readTextIfExists, writeAtomically, writing } from "../../store/files.ts";
import { retryDelay } from "../../wire/backoff.ts";

const REQUESTS = "requests.jsonl";
/** A copy of every answer, so that one round's output may overwrite the last one's. */
const RECEIVED = ".received.jsonl";

/** The response to one request of a batch. */
export interface BatchAnswer {
  status: number;
  body: unknown;
}

type Row = JsonObject & { custom_id: string };

function rowsOf(path: string): Row[] {
  return (readTextIfExists(path) ?? "").split("\n").flatMap((line, at) => {
    if (!line.trim()) return [];
    const row = asObject(parseIfJson(line.trim()));
    if (asString(row.custom_id) && ["response", "error", "body"].some((field) => field in row)) {
      return row as Row;
    }
    throw new HindcastError(
      `${path}, line ${at + 1}: this is no line of a batch, which is JSON in UTF-8 with a custom_id and a ` +
        "response. Mend the file, or move it out of the batch's folder.",
    );
  });
}

/** A request that expired, or met a passing fault such as a rate limit, has no answer yet. */
function answerIn({ response }: Row): BatchAnswer | undefined {
  if (!isObject(response)) return undefined;
  const status = asNumber(response.status_code) ?? 200;
  return status < 300 || retryDelay(1, status) === undefined ? { status, body: response.body } : undefined;
}

const linesOf = (rows: Iterable<Row>) => Array.from(rows, (row) => `${JSON.stringify(row)}\n`).join("");

/** A folder with the requests that still wait, in OpenAI's batch format, and any files of their answers. */
export class BatchFolder {
  readonly requestFile: string;
  #answered = new Map<string, Row>();
  #waiting: Set<string>;

  /** Reads the answers, and unless `readOnly` takes their requests out of the file of requests. */
  constructor(readonly path: string, readOnly: boolean) {
    if (existsSync(path) && !statSync(path).isDirectory()) {
      throw new HindcastError(`${path} is a file, but batch: takes a folder.`);
    }
    this.requestFile = join(path, REQUESTS);
    for (const row of this.#files().flatMap(rowsOf)) {
      if (answerIn(row)) this.#answered.set(row.custom_id, row);
    }
    const listed = rowsOf(this.requestFile);
    const waiting = listed.filter((row) => !this.#answered.has(row.custom_id));
    this.#waiting = new Set(waiting.map((row) => row.custom_id));
    if (readOnly || waiting.length === listed.length) return;
    writeAtomically(join(path, RECEIVED), linesOf(this.#answered.values()));
    if (waiting.length) writeAtomically(this.requestFile, linesOf(waiting));
    else rmSync(this.requestFile, { force: true });
  }

  answerTo(id: string): BatchAnswer | undefined {
    const row = this.#answered.get(id);
    return row && answerIn(row);
  }

  /** Adds a chat request, unless it waits there already. Several commands can so fill one batch. */
  add(id: string, body: unknown): void {
    if (this.#waiting.has(id)) return;
    const line = linesOf([{ custom_id: id, method: "POST", url: "/v1/chat/completions", body }]);
    writing(this.requestFile, () => {
      // The requests quote runs, so a folder made for them stays out of git.
      if (mkdirSync(this.path, { recursive: true })) writeFileSync(join(this.path, ".gitignore"), "*\n");
      writeFileSync(this.requestFile, line, { flag: "a", mode: 0o600 });
    });
    this.#waiting.add(id);
  }

  /** Oldest first, so that of two answers to one request the later stands. */
  #files(): string[] {
    const names = namesInFolder(this.path);
    const files = names.filter((name) => /^[^.].*\.jsonl$/i.test(name)).map((name) => join(this.path, name));
    return [join(this.path, RECEIVED), ...files.sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)];
  }
}
