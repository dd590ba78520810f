import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify, parse as parseJsonc, type ParseError } from "jsonc-parser";
import { parse as parseToml, stringify, TomlError } from "smol-toml";
import { HindcastError } from "../../model/error.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../model/json.ts";
import { entrySpecifier } from "../../model/release.ts";
import type { CodingAgent } from "./agents.ts";
import type { Piece, PieceState } from "./piece.ts";

const NAME = "hindcast";
const DENO_ARGS = ["run", "-A", "--quiet"];
/** The project's own `package.json` would otherwise decide where a remote copy's packages are looked for. */
const NO_CONFIG = "--no-config";

/** Starts the copy of Hindcast that is running now. */
function serverEntry(): { command: string; args: string[] } {
  const cli = entrySpecifier("cli");
  return cli.startsWith("file:")
    ? { command: Deno.execPath(), args: [...DENO_ARGS, fileURLToPath(cli), "mcp"] }
    : { command: "deno", args: [...DENO_ARGS, NO_CONFIG, cli, "mcp"] };
}

/** An entry with a budget, a variable or any other addition is the user's. */
function stateOf(entry: unknown): PieceState {
  if (entry === undefined) return "missing";
  const { type: _, command, args, ...others } = asObject(entry);
  const fixedArgs = asArray(args).toSpliced(-2, 1).filter((arg) => arg !== NO_CONFIG);
  if (Object.keys(others).length || !isDeepStrictEqual(fixedArgs, [...DENO_ARGS, "mcp"])) return "edited";
  return isDeepStrictEqual({ command, args }, serverEntry()) ? "current" : "outdated";
}

function jsonPiece(path: string, mcpKey: string): Piece {
  const read = (text: string): JsonObject => {
    const errors: ParseError[] = [];
    const value = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (!errors.length && isObject(value) && isObject(value[mcpKey] ?? {})) return value;
    const line = text.slice(0, errors[0]?.offset ?? 0).split("\n").length;
    throw new HindcastError(`${path}:${line}: not a valid list of MCP servers. Mend it, and try again.`);
  };
  const edit = (text: string, keys: string[], value: unknown) =>
    applyEdits(text, modify(text, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  return {
    path,
    state: (text = "") => stateOf(asObject(read(text)[mcpKey])[NAME]),
    added(text = "") {
      read(text);
      return edit(text.trim() ? text : "{}\n", [mcpKey, NAME], { type: "stdio", ...serverEntry() });
    },
    removed(text) {
      const rest = edit(text, [mcpKey, NAME], undefined);
      return rest.replace(/\s/g, "") === `{"${mcpKey}":{}}` ? undefined : rest;
    },
  };
}

function tomlPiece(path: string, mcpKey: string): Piece {
  const read = (text: string): JsonObject => {
    try {
      return parseToml(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new HindcastError(
        `${path}:${error.line}: not valid TOML, or its servers are not tables. Mend it, and try again.`,
      );
    }
  };
  // The table is cut out as text, since writing the file anew would lose the user's comments.
  const table = new RegExp(
    `(\\r?\\n)?^\\[${mcpKey}\\.${NAME}\\]\\r?\\ncommand = .*\\r?\\nargs = .*(\\r?\\n)?`,
    "m",
  );
  return {
    path,
    state(text = "") {
      const entry = asObject(read(text)[mcpKey])[NAME];
      return entry === undefined || table.test(text) ? stateOf(entry) : "edited";
    },
    added(text = "") {
      const rest = text.replace(table, "");
      const entry = stringify({ [mcpKey]: { [NAME]: serverEntry() } }).trim();
      const whole = rest.trim() ? `${rest.trimEnd()}\n\n${entry}\n` : `${entry}\n`;
      read(whole);
      return whole;
    },
    removed: (text) => text.replace(table, "").trim() ? text.replace(table, "") : undefined,
  };
}

export function mcpPieces({ mcp }: CodingAgent): Piece[] {
  if (!mcp) return [];
  const piece = (mcp.file.endsWith(".toml") ? tomlPiece : jsonPiece)(mcp.file, mcp.key);
  // A fault in a file that never names Hindcast is no reason for `check` or `uninstall` to fail.
  return [{ ...piece, state: (text) => text?.includes(NAME) ? piece.state(text) : "missing" }];
}
