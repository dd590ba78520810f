// `node:sqlite` cannot be interrupted, so a query runs in a child process. The child is made from the source of
// three functions here, which may use nothing else: then it needs no access to wherever Hindcast is installed.

import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { Database } from "../../catalog/sqlite_types.ts";
import { HindcastError } from "../../model/error.ts";
import { denoCommand } from "../../store/places.ts";

export interface ChildQuery {
  /** The catalog's file. Without one, the catalog's bytes follow the question. */
  path?: string;
  /** Gives `whole`: whether the catalog still has the rows. */
  check: string;
  /** Statements to run first, and between them rows to put in the first columns of a table. */
  setup: (string | { table: string; rows: unknown[][] })[];
  sql: string;
  /** In milliseconds. */
  timeLimit: number;
}

/** Neither field is set if the catalog could not be read. */
interface Answer {
  table?: { columns: string[]; rows: (string | number | null)[][] };
  error?: string;
}

/** Adds what Deno's SQLite was built without. A function that throws hangs it, so faults are collected instead. */
export function addFunctions(database: DatabaseSync): Error[] {
  const { sqrt, exp, log, log10, pow, floor, ceil } = Math;
  for (const [name, work] of Object.entries({ sqrt, exp, ln: log, log10, pow, floor, ceil })) {
    database.function(
      name,
      { varargs: true },
      (a, b) => a === null || b === null ? null : work(Number(a), Number(b)),
    );
  }
  const faults: Error[] = [];
  database.function("regexp", (pattern, text) => {
    const source = String(pattern).replace(/^\(\?i\)/, "");
    try {
      return text === null || faults.length
        ? null
        : +new RegExp(source, source === String(pattern) ? "" : "i").test(`${text}`);
    } catch (error) {
      faults.push(error as Error);
      return null;
    }
  });
  return faults;
}

function answer(
  { path, check, setup, sql }: ChildQuery,
  image: Uint8Array,
  prepare: typeof addFunctions,
): string {
  const mostRows = 1_000_000;
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  let database, faults;
  try {
    database = new DatabaseSync(path ?? ":memory:", {
      readOnly: path !== undefined,
      timeout: 5000,
    }) as Database;
    if (!path) database.deserialize(image);
    database.exec("pragma temp_store = memory; pragma mmap_size = 268435456; begin");
    if (!database.prepare(check).get()?.whole) return "{}";
    for (const item of setup) {
      if (typeof item === "string") database.exec(item);
      else if (item.rows.length) {
        const columns = database.prepare(`select * from ${item.table}`).columns().slice(
          0,
          item.rows[0].length,
        );
        const [names, cells] = [
          columns.map(({ name }) => `"${name}"`),
          columns.map((_, at) => `value ->> ${at}`),
        ];
        database.prepare(`insert into ${item.table} (${names}) select ${cells} from jsonb_each(?)`).run(
          JSON.stringify(item.rows),
        );
      }
    }
    faults = prepare(database);
    database.exec(`pragma query_only = on; pragma hard_heap_limit = ${2 ** 31 + 2 * image.length}`);
  } catch (error) {
    return JSON.stringify(path ? {} : { error: String(error) });
  }
  try {
    const columns = database.prepare(sql).columns().map(({ name }) => name);
    // Not `iterate`, which takes an error for the end of the rows.
    const statement = database.prepare(`select * from (${sql}\n) limit ${mostRows + 1}`);
    statement.setReturnArrays(true);
    statement.setReadBigInts(true);
    const rows = statement.all();
    if (faults.length) throw faults[0];
    if (rows.length > mostRows) throw new Error("it has over a million rows; add a limit, or use export");
    return JSON.stringify({ table: { columns, rows } }, (_name, cell) => {
      if (typeof cell === "bigint") return Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
      return cell instanceof Uint8Array ? cell.toHex() : cell;
    });
  } catch (error) {
    const { message } = error as Error;
    return JSON.stringify(
      path && /malformed|disk I\/O/.test(message) && !/JSON/.test(message) ? {} : { error: message },
    );
  }
}

/** The child's main thread stays free, so that it ends on time even if its parent was killed. */
async function supervise(workerUrl: string): Promise<void> {
  const worker = new Worker(workerUrl, { type: "module" });
  const input = await new Response(Deno.stdin.readable).bytes();
  const end = input.indexOf(0x0a);
  const question = JSON.parse(new TextDecoder().decode(input.subarray(0, end)));
  setTimeout(() => Deno.exit(124), question.timeLimit);
  worker.postMessage([question, input.subarray(end + 1)], [input.buffer]);
  worker.onmessage = ({ data }) =>
    new Blob([data]).stream().pipeTo(Deno.stdout.writable).finally(() => Deno.exit());
}

function programUrl(source: string): string {
  return `data:text/javascript;base64,${new TextEncoder().encode(source).toBase64()}`;
}

/** The child can read the catalog's folder and nothing else. With less than all permissions, Deno attaches no file. */
export async function askChild(
  question: ChildQuery,
  image?: Uint8Array,
  signal?: AbortSignal,
): Promise<Answer["table"]> {
  const worker = programUrl(`onmessage = ({ data }) => postMessage((${answer})(...data, ${addFunctions}));`);
  const mayRead = question.path ? [`--allow-read=${dirname(question.path).replaceAll(",", ",,")}`] : [];
  const program = programUrl(`await (${supervise})("${worker}");`);
  const child = new Deno.Command(denoCommand(), {
    args: ["run", "--quiet", "--no-prompt", "--no-config", "--no-lock", "--no-npm", ...mayRead, program],
    env: { NO_COLOR: "1", DENO_NO_PACKAGE_JSON: "1", DENO_NO_UPDATE_CHECK: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    signal,
  }).spawn();
  const input = ReadableStream.from([
    new TextEncoder().encode(`${JSON.stringify(question)}\n`),
    ...image ? [image] : [],
  ]);
  // If the child ends early, its status says why.
  const [{ code, stdout, stderr }] = await Promise.all([
    child.output(),
    input.pipeTo(child.stdin).catch(() => {}),
  ]);
  if (code === 124) {
    throw new HindcastError(
      `The query was stopped at its time limit of ${
        question.timeLimit / 1000
      } s. Narrow it, or raise --timeout.`,
    );
  }
  const failure = new TextDecoder().decode(stderr).trim().split("\n")[0] || "it was stopped";
  const { table, error }: Answer = code === 0
    ? JSON.parse(new TextDecoder().decode(stdout))
    : { error: failure };
  const advice = /^(fts5|no such column)/.test(error ?? "")
    ? ` In a match, put such a term in double quotes: '"gpt-4o"'.`
    : "";
  if (error !== undefined) throw new HindcastError(`The query failed: ${error}.${advice}`);
  return table;
}
