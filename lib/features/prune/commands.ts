import { command } from "../common/command.ts";
import { prune, pruneOptions } from "./prune.ts";

export const commands = {
  prune: command({
    options: pruneOptions,
    examples: ["prune --max-age 30d --dry-run", "prune --max-size 5GB"],
    run: (_flags, options) => prune(options),
    finish: ({ skipped }) => skipped.length > 0 ? 2 : 0,
  }),
};
