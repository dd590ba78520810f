// Checks a user's statement against empty tables, before any run is read, and says what it needs.

import { DatabaseSync } from "node:sqlite";
import { constants, type Database } from "../../catalog/sqlite_types.ts";
import { definitionOf, type SqlColumns, type SqlTable, sqlTables } from "../../catalog/tables/layout.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { addFunctions } from "./child.ts";

const READING = ["SELECT", "READ", "FUNCTION", "RECURSIVE"].map((action) => constants[`SQLITE_${action}`]);
const TABLES = Object.keys(sqlTables) as SqlTable[];
const ONLY_READS = "A query can only read: use one select.";
const NOTHING = /^(?:\s|;|--.*|\/\*[^]*?\*\/)*$/;

/** The tables that a statement may read, each with whether it may read their text. */
export type Needs = Map<SqlTable, boolean>;

/** Goes by the statement's words, since SQLite does not report the columns of `using` and `natural`. */
function needsOf(sql: string): Needs {
  const words = new Set(sql.toLowerCase().match(/\w+/g));
  const takesAll = words.has("natural") || /(?:select|distinct|all|[.,]|\*\/|\n)\s*\*/i.test(sql);
  const hasText = (columns: SqlColumns) =>
    Object.keys(columns).some((name) => columns[name] === "text" && words.has(name));
  return new Map(
    TABLES.filter((table) => words.has(table)).map((table) => [table, takesAll || hasText(sqlTables[table])]),
  );
}

function explained(error: unknown, needs: Needs): string {
  const message = messageOf(error);
  if (/not authorized|may not be modified|authorization denied/.test(message)) {
    return ONLY_READS;
  }
  if (message.startsWith("no such table")) return `${message}. The tables are ${TABLES.join(", ")}.`;
  if (!/no such column|cannot join using column/.test(message)) {
    return `The query is not valid SQLite: ${message}.`;
  }
  const lists = [...needs.keys()].map((table) =>
    ` ${table} has ${Object.keys(sqlTables[table]).join(", ")}.`
  );
  return `${message.replace(/([^?])$/, "$1.")}${lists.join("")}`;
}

/** Gives the statement without what follows it. */
export function checkStatement(sql: string): { statement: string; needs: Needs } {
  if (typeof sql !== "string" || NOTHING.test(sql)) {
    throw new HindcastError(
      "There is no query. Write one such as: select tool, count(*) from calls group by 1",
    );
  }
  const needs = needsOf(sql);
  using database = new DatabaseSync(":memory:") as Database;
  addFunctions(database);
  for (const table of needs.keys()) {
    database.exec(`create table ${table} (${definitionOf(sqlTables[table])})`);
  }
  // `json_each` and its like touch the schema when they are first used.
  database.exec("select 1 from json_each('[]'), json_tree('[]')");
  database.setAuthorizer((action) => READING.includes(action) ? constants.SQLITE_OK : constants.SQLITE_DENY);
  let statement;
  try {
    statement = database.prepare(sql);
  } catch (error) {
    throw new HindcastError(explained(error, needs));
  }
  if (statement.columns().length === 0 || /^\s*explain\b/i.test(sql)) {
    throw new HindcastError(ONLY_READS);
  }
  if (NOTHING.test(sql.slice(statement.sourceSQL.length))) {
    return { statement: statement.sourceSQL.replace(/;$/, ""), needs };
  }
  throw new HindcastError("A query is one statement. Remove what follows its semicolon.");
}
