import type { CodingAgent } from "./agents.ts";
import { type Piece, sealed, unsealed } from "./piece.ts";
import skills from "./skills.embedded.json" with { type: "json" };

export function skillPieces(agent: CodingAgent): Piece[] {
  return Object.entries(skills).map(([name, lines]) => ({
    path: `${agent.skills}/${name}/SKILL.md`,
    state(text) {
      if (text === undefined) return "missing";
      const body = unsealed(text);
      return body === undefined ? "edited" : body === lines.join("\n") ? "current" : "outdated";
    },
    added: () => sealed(lines.join("\n"), "<!--"),
    removed: () => undefined,
  }));
}
