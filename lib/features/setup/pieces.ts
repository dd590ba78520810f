import type { CodingAgent } from "./agents.ts";
import { configPiece, type Settings } from "./config_file.ts";
import { mcpPieces } from "./mcp_entry.ts";
import type { Piece } from "./piece.ts";
import { skillPieces } from "./skills.ts";

/** All that `init` puts in a project. */
export function piecesOf(agents: readonly CodingAgent[], settings: Settings): Piece[] {
  return [configPiece(settings), ...agents.flatMap((agent) => [...skillPieces(agent), ...mcpPieces(agent)])];
}
