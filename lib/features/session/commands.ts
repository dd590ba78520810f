import * as z from "zod";
import { command, runsOr } from "../common/command.ts";
import { listSessions, sessionOptions, showSession, startSession } from "./sessions.ts";

export const commands = {
  "session start": command({
    description: "Save runs under a name, extract their prompts and tools, and scan them",
    args: { runs: runsOr("the recorded runs that no session holds") },
    options: sessionOptions,
    without: ["Paid calls"],
    examples: ["session start", "session start claude: --since 7d --name this-week"],
    run: ({ runs }, options) => startSession(runs, options),
  }),
  "session ls": command({
    description: "List the sessions",
    examples: ["session ls"],
    run: () => listSessions(),
  }),
  "session show": command({
    description: "Show a session's runs, and what was found when it was saved",
    args: { name: z.string().describe("default: the newest").optional() },
    examples: ["session show this-week"],
    run: ({ name }) => showSession(name),
  }),
};
