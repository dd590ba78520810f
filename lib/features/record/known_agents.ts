/** A coding agent that base-URL variables do not reach. */
export interface KnownAgent {
  /** Matches the word of a command line that starts it. */
  word: RegExp;
  advice: string;
  /** Setting this variable where it was unset would break the agent. */
  harmedBy?: string;
}

const knownAgents: KnownAgent[] = [
  {
    word: /(?:^|[\\/])codex(?:\.cmd|\.exe|@[\w.]+)?$/,
    advice: "Codex CLI ignores base-URL variables: record it with --intercept.",
  },
  {
    word: /(?:^|[\\/])gemini(?:-cli)?(?:\.cmd|@[\w.]+)?$/,
    advice:
      "Gemini CLI takes a base URL for another kind of login, so none is set: record it with --intercept.",
    harmedBy: "GOOGLE_GEMINI_BASE_URL",
  },
];

const LAUNCHER_PART = /^(?:npx|bunx|pnpm|yarn|dlx|exec|env|timeout|\d+|-.*|\w+=.*)$/;

export function knownAgentOf(command: string[]): KnownAgent | undefined {
  const program = command.find((word) => !LAUNCHER_PART.test(word)) ?? "";
  return knownAgents.find(({ word }) => word.test(program));
}
