import autopilot from "../../../skills/hindcast-autopilot/SKILL.md" with { type: "text" };
import instrument from "../../../skills/hindcast-instrument/SKILL.md" with { type: "text" };
import remediate from "../../../skills/hindcast-remediate/SKILL.md" with { type: "text" };
import analyse from "../../../skills/hindcast/SKILL.md" with { type: "text" };
import type { CodingAgent } from "./agents.ts";
import { type Piece, sealed, unsealed } from "./piece.ts";

const skills = {
  "hindcast": analyse,
  "hindcast-remediate": remediate,
  "hindcast-autopilot": autopilot,
  "hindcast-instrument": instrument,
};

export function skillPieces(agent: CodingAgent): Piece[] {
  return Object.entries(skills).map(([name, skill]) => ({
    path: `${agent.skills}/${name}/SKILL.md`,
    state(text) {
      if (text === undefined) return "missing";
      const body = unsealed(text);
      return body === undefined ? "edited" : body === skill.replaceAll("\r\n", "\n") ? "current" : "outdated";
    },
    added: () => sealed(skill, "<!--"),
    removed: () => undefined,
  }));
}
